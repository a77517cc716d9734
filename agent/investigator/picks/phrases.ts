// What people say to an agent that has failed them. A complaint about the world ("my parcel is broken") is not one.

const COMPLAINTS = {
  English: [
    "(that|this|it)('s| is| was)(n't| not) (what i|right|correct|true|helpful|helping|the one|my question)",
    "(that|this|you)('s| is|'re| are) (just |still |simply )?(wrong|incorrect|useless|ridiculous|unacceptable|not listening|not helping)",
    'not what i (asked|meant|said|wanted)',
    'i (already|just) (told|said|asked|gave)|i (told|asked) you|as i (already )?said|no,? i (said|meant|asked)',
    "you (didn't|did not|haven't|have not|never) (answer|listen|understand|read|do|fix)\\w*",
    'you (misunderstood|ignored|forgot|made that up|keep)',
    "still (doesn't|does not|isn't|not) work\\w*|(that|this) (didn't|did not|doesn't|does not) (work|help|answer)",
    'wrong answer|answer (my|the) question|wtf|(talk|speak) to a (real )?(human|person)',
  ],
  Spanish: [
    'no es lo que|ya te (lo )?(dije|he dicho)|no me (entiendes|has entendido|entendiste)|sigue sin funcionar|eso (no es (correcto|cierto)|est[aá] mal)',
  ],
  Portuguese: [
    'n[aã]o (foi|[eé]) (isso|o) que|j[aá] (te )?(disse|falei)|voc[eê] n[aã]o entendeu|ainda n[aã]o funciona|isso est[aá] errado',
  ],
  French: [
    "pas ce que (j'ai|je)|je (te |vous )?l'ai d[eé]j[aà] dit|(tu n'as|vous n'avez) pas (compris|r[eé]pondu)|(marche|fonctionne) toujours pas|c'est faux",
  ],
  Italian: ["non [eè] (quello|ci[oò]) che|te l'ho gi[aà] detto|non hai capito|ancora non funziona|[eè] sbagliato"],
  German: [
    'nicht,? was ich|habe? ich (doch |dir |ihnen )?(schon|bereits) gesagt|das (ist falsch|stimmt nicht)|(funktioniert|geht) immer noch nicht|nicht meine frage|falsch verstanden',
  ],
  Dutch: ['niet wat ik|dat klopt niet|werkt nog steeds niet|dat zei ik al'],
  Polish: ['nie o to (mi chodzi\\p{L}*|pyta\\p{L}*)|ju[zż] m[oó]wi[lł]\\p{L}*|nadal nie dzia[lł]a'],
  Turkish: ['bunu sormad[ıi]m|h[aâ]l[aâ] [cç]al[ıi][sş]m[ıi]yor|yanl[ıi][sş] anlad[ıi]n\\p{L}*'],
  Russian: [
    'не то,? что я|я (же|уже) (сказал|говорил|спросил|просил|писал)а?|(ты|вы) не (понял|ответил)[аи]?|вс[её] (ещ[её]|равно) не работает|это (неверно|неправильно)',
  ],
  Arabic: ['ليس (هذا )?ما (طلبت|سألت)ه?|هذا خطأ|لم تفهم|قلت لك'],
  Hindi: ['यह गलत है|मैंने यह नहीं पूछा|आप समझे नहीं'],
}
/** These have no spaces to mark where a phrase begins. */
const UNSPACED_COMPLAINTS = {
  Chinese: [
    '不是我(想?要|问|問)的|我(已经|已經|刚才|剛才|都)[说說][过過了]|答非所[问問]|你([没沒]有?(听懂|聽懂|回答|理解)|[搞弄说說][错錯])|[还還]是不[行对對]|^不[对對]',
  ],
  Japanese: ['そうじゃな|そうではな|違います|間違って(い|ます|る)|さっきも?言|答えになって'],
  Korean: ['그게 아니|틀렸|이미 말했|아직도 안'],
}

const anyOf = (phrases: Record<string, string[]>): string => Object.values(phrases).flat().join('|')
const COMPLAINT = new RegExp(`(?<!\\p{L})(?:${anyOf(COMPLAINTS)})(?!\\p{L})|${anyOf(UNSPACED_COMPLAINTS)}`, 'u')

const AGREEMENT =
  /^[^\p{L}\d]*(?:(?:yes|yeah|yep|ok|okay|sure|thanks|thank you|great|perfect|go (?:on|ahead)|please (?:go|continue|proceed)|continue|proceed|sounds good|sí|vale|gracias|sim|obrigad[oa]|oui|merci|d'accord|ja|danke|sì|grazie|tak|evet|да|спасибо|хорошо|نعم|شكرا|हाँ|네)(?!\p{L})|はい|ありがとう|好的|是的|谢谢|謝謝|继续|감사)/u

/** Both take the text of a `Wording`. */
export function complains(text: string): boolean {
  return COMPLAINT.test(text)
}

/** A confirmation often restates the request. */
export function agrees(text: string): boolean {
  return AGREEMENT.test(text)
}

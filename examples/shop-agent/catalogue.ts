export interface Product {
  sku: string
  name: string
  price: number
  details: string
  stock: number
}

const ROWS: [name: string, price: number, stock: number, details: string][] = [
  ['Ridge 1 tent', 189, 14, 'sleeps one, weighs 1.1 kg and packs to the size of a water bottle'],
  ['Ridge 2 tent', 249, 31, 'sleeps two, weighs 1.9 kg and has a door and a porch on each side'],
  ['Basecamp 4 tent', 399, 6, 'sleeps four, weighs 5.4 kg and is tall enough to stand in'],
  ['Storm 2 tent', 459, 0, 'sleeps two, weighs 3.1 kg and has four poles and snow skirts for winter'],
  ['Day 18 backpack', 49, 85, 'holds 18 litres and has a sleeve for a laptop or a water bladder'],
  ['Trail 35 backpack', 99, 42, 'holds 35 litres and has a mesh back and a built-in rain cover'],
  ['Trek 60 backpack', 169, 17, 'holds 60 litres and has an adjustable frame for loads up to 22 kg'],
  ['Summer sleeping bag', 69, 53, 'is comfortable down to 10 °C and opens flat into a blanket'],
  ['Down sleeping bag', 229, 9, 'is comfortable down to -6 °C and weighs 950 g'],
  ['Drizzle rain jacket', 89, 64, 'has taped seams and folds into its own pocket'],
  ['Alpine rain jacket', 219, 0, 'has three layers, underarm zips and a hood that fits over a helmet'],
  ['Pocket stove', 39, 120, 'weighs 80 g and boils a litre of water in four minutes'],
  ['Twin stove', 109, 11, 'has two burners and a windscreen that doubles as its lid'],
  ['Beam 400 headlamp', 35, 97, 'gives 400 lumens and charges over USB-C'],
]

export const PRODUCTS: Product[] = ROWS.map(([name, price, stock, details], index) => ({
  sku: `SKU-${1010 + index * 7}`,
  name,
  price,
  details,
  stock,
}))

export const POLICIES = {
  returns: 'You can return anything unused within 100 days, and the return label is free.',
  shipping: 'Delivery takes two to four working days. It costs €4.90, and is free from €60.',
  warranty: 'Everything has a two-year warranty on materials and workmanship. Tents and backpacks have five years.',
  payment: 'We take cards, bank transfers and gift cards, and charge you when the order ships.',
}

const VERDICTS = ['Does what it promises.', 'Well made for the price.', 'Lighter than I expected.', 'Good, not great.']
const USES = ['two weeks in the mountains', 'a wet festival weekend', 'a long cycling tour', 'a season of day hikes']
const REMARKS = ['I would buy it again.', 'The instructions could be clearer.', 'It still looks new.']

export function reviewsOf({ sku }: Product): { id: string; stars: number; text: string }[] {
  return Array.from({ length: 600 + (Number(sku.slice(4)) % 9) * 40 }, (_, index) => ({
    id: `${sku}-R${index + 1}`,
    stars: index % 4 === 3 ? 3 : 5 - (index % 2),
    text: `${VERDICTS[index % 4]} I took it on ${USES[(index % 7) % 4]}. ${REMARKS[index % 3]}`,
  }))
}

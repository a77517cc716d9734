import './snippet.css'
import type { ReactNode } from 'react'
import { CopyButton } from '../ui/CopyButton.tsx'
import type { Step } from './guides/guide.ts'

/** Enough for our own few snippets, which are not worth loading a parser for. */
const TOKEN =
  /(?<comment>(?:\/\/|#) .*)|(?<string>""".*"""|"[^"\n]*"|'[^'\n]*'|`[^`\n]*`)|(?<keyword>\b(?:import|from|as|const|new|await|function(?= )|def|return|with|while|for|in|if|not)\b)|\w+|\W/g

export function Snippet({ file, code }: Pick<Step, 'file' | 'code'>): ReactNode {
  return (
    <div className="snippet">
      <div className="snippet-bar">
        <span className={file && 'mono'}>{file ?? 'Terminal'}</span>
        <CopyButton text={code} label={`Copy ${file ?? 'the command'}`} />
      </div>
      <pre tabIndex={file ? 0 : undefined} data-terminal={!file || undefined}>
        <code>{file ? highlight(code) : code}</code>
      </pre>
    </div>
  )
}

function highlight(code: string): ReactNode {
  return [...code.matchAll(TOKEN)].map(({ 0: text, groups = {}, index }) => {
    const token = Object.keys(groups).find((name) => groups[name])
    return token ? (
      <span key={index} data-token={token}>
        {text}
      </span>
    ) : (
      text
    )
  })
}

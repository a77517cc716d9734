import type { ReactNode } from 'react'

const PATHS = {
  chevron: 'M6 3.5 10.5 8 6 12.5',
  check: 'm3 8.5 3.5 3.5L13 4.5',
  warning: 'M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.01',
  close: 'm4 4 8 8M12 4l-8 8',
}

export function Icon({ name }: { name: keyof typeof PATHS }): ReactNode {
  return (
    <svg
      className={`icon-${name}`}
      width="14"
      height="14"
      viewBox="0 0 16 16"
      fill="none"
      stroke="currentColor"
      strokeWidth="1.6"
      strokeLinecap="round"
      strokeLinejoin="round"
      aria-hidden="true"
    >
      <path d={PATHS[name]} />
    </svg>
  )
}

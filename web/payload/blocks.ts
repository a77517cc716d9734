const BLOCK_LENGTH = 2000

/** Cuts a long text into pieces that can be rendered one at a time: at a line's end, or else a word's. */
export function blocksOf(text: string): string[] {
  const blocks: string[] = []
  let start = 0
  while (text.length - start > BLOCK_LENGTH * 1.5) {
    const piece = text.slice(start, start + BLOCK_LENGTH)
    const ends = ['\n', ' ', ','].map((mark) => piece.lastIndexOf(mark) + 1)
    const halvesPair = /[\ud800-\udbff]$/.test(piece)
    const length = ends.find((end) => end > BLOCK_LENGTH / 2) ?? BLOCK_LENGTH - Number(halvesPair)
    blocks.push(piece.slice(0, length))
    start += length
  }
  return [...blocks, text.slice(start)]
}

/** A guess in pixels, for a pane of usual width. */
export function heightOfBlock(block: string): number {
  return 18 * block.split('\n').reduce((lines, line) => lines + Math.max(1, Math.ceil(line.length / 64)), 0)
}

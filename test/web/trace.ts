import type { Page } from 'playwright-core'

// The parts of the trace view, as tests find them.

export const details = (page: Page) => page.getByRole('complementary', { name: 'Details' })
export const transcript = (page: Page) => page.getByRole('region', { name: 'Transcript' })
export const spanTree = (page: Page) => page.getByRole('tree', { name: 'Spans' })
export const selectedText = async (page: Page) =>
  (await page.locator('.entry[data-selected], .span-row[aria-selected="true"]').allInnerTexts())
    .join()
    .replace(/\s+/g, ' ')
export const openTab = (page: Page, name: string) => details(page).getByRole('button', { name, exact: true }).click()

/** Keys do nothing until what they act on is there. */
export async function pressIn(page: Page, ...keys: string[]) {
  await page.locator('.trace-list').waitFor()
  for (const key of keys) await page.keyboard.press(key)
}

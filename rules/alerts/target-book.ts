import type { Workspace } from '../../store/workspace.ts'
import { ALERT_EVENTS, type AlertTarget, DEFAULT_SEVERITY, type TargetChange } from './targets.ts'

export type ListedTarget = AlertTarget & { source: 'file' | 'saved' }

/** The config file's targets, and those saved from the web app. Where both have a name, the file's holds. */
export interface TargetBook {
  all(): ListedTarget[]
  save(target: AlertTarget): Promise<void>
  remove(name: string): Promise<void>
}

export async function openTargetBook(workspace: Workspace, configured: () => AlertTarget[]): Promise<TargetBook> {
  const saved = await workspace.collection<AlertTarget>('alert-targets')
  return {
    all: () => [
      ...configured().map((target): ListedTarget => ({ ...target, source: 'file' })),
      ...[...saved.items.values()]
        .filter((target) => !configured().some(({ name }) => name === target.name))
        .sort((a, b) => a.name.localeCompare(b.name))
        .map((target): ListedTarget => ({ ...target, source: 'saved' })),
    ],
    save: (target) => saved.put(target.name, target),
    remove: (name) => saved.remove(name),
  }
}

/** The target after a change, or the field that the change lacks. A secret never follows a url to another place. */
export function applyChange(
  name: string,
  { type, url, secret, ...change }: TargetChange,
  earlier: AlertTarget | undefined,
): AlertTarget | 'url' | 'secret' {
  const filters = {
    project: change.project === null ? undefined : (change.project ?? earlier?.project),
    minSeverity: change.minSeverity ?? earlier?.minSeverity ?? DEFAULT_SEVERITY,
    events: change.events ?? earlier?.events ?? [...ALERT_EVENTS],
  }
  const kept = url === undefined && earlier?.type === type ? earlier : undefined
  const address = url ?? kept?.url
  if (!address) return 'url'
  if (type === 'slack') return { name, type, url: address, ...filters }
  const key = secret ?? (kept?.type === 'webhook' ? kept.secret : undefined)
  return key ? { name, type, url: address, secret: key, ...filters } : 'secret'
}

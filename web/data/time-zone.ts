const { timeZone } = Intl.DateTimeFormat().resolvedOptions()

/** The viewer's, so that a chart's days begin at their midnight. A browser may not know it. */
export const TIME_ZONE: string = timeZone && timeZone !== 'Etc/Unknown' ? timeZone : 'UTC'

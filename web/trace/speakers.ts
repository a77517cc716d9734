import { Bot, type LucideIcon, Settings2, User, Wrench } from 'lucide-react'
import type { Message } from '../data/types.ts'

export const SPEAKERS: Record<Message['role'], { name: string; icon: LucideIcon }> = {
  system: { name: 'System', icon: Settings2 },
  user: { name: 'User', icon: User },
  assistant: { name: 'Agent', icon: Bot },
  tool: { name: 'Tool', icon: Wrench },
}

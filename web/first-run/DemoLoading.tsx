import './setup.css'
import { useQueryClient } from '@tanstack/react-query'
import { useNavigate } from '@tanstack/react-router'
import { type ReactNode, useEffect } from 'react'
import { useDemo } from '../data/demo.ts'
import { DemoCard } from './DemoCard.tsx'

/** Shows the demo's progress, and ends on its issues. */
export function DemoLoading(): ReactNode {
  const client = useQueryClient()
  const navigate = useNavigate()
  const { data: demo } = useDemo()
  const project = demo?.state === 'loaded' ? demo.project : undefined
  useEffect(() => {
    if (!project) return
    client.invalidateQueries()
    navigate({ to: '/issues', search: { project }, replace: true })
  }, [project, client, navigate])
  return (
    <div className="demo-loading">
      <DemoCard />
    </div>
  )
}

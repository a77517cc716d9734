import './setup.css'
import type { ReactNode } from 'react'
import { Arrivals } from './Arrivals.tsx'
import { DemoCard } from './DemoCard.tsx'
import { Guides } from './Guides.tsx'

export function Setup(): ReactNode {
  return (
    <div className="setup">
      <div className="setup-columns">
        <div className="setup-cards">
          <Arrivals />
          <DemoCard />
        </div>
        <Guides />
      </div>
    </div>
  )
}

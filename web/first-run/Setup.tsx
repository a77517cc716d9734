import './setup.css'
import type { ReactNode } from 'react'
import { ForAdmins } from '../access/me.tsx'
import { Arrivals } from './Arrivals.tsx'
import { DemoCard } from './DemoCard.tsx'
import { Guides } from './Guides.tsx'

export function Setup(): ReactNode {
  return (
    <div className="setup">
      <div className="setup-columns">
        <div className="setup-cards">
          <Arrivals />
          <ForAdmins>
            <DemoCard />
          </ForAdmins>
        </div>
        <Guides />
      </div>
    </div>
  )
}

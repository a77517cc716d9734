import { createRootRoute, createRoute, createRouter, redirect } from '@tanstack/react-router'
import { IssueScreen } from './issue/IssueScreen.tsx'
import { IssuesScreen } from './issues/IssuesScreen.tsx'
import { NewRuleScreen } from './rule/NewRuleScreen.tsx'
import { RuleScreen } from './rule/RuleScreen.tsx'
import { RulesScreen } from './rules/RulesScreen.tsx'
import { parseSearch, readSearch, stringifySearch } from './search.ts'
import { SessionScreen } from './session/SessionScreen.tsx'
import { SessionsScreen } from './sessions/SessionsScreen.tsx'
import { CrashScreen, NotFoundScreen } from './shell/fallbacks.tsx'
import { Shell } from './shell/Shell.tsx'
import { TurnScreen } from './turn/TurnScreen.tsx'

const root = createRootRoute({ component: Shell, validateSearch: readSearch })
const getParentRoute = (): typeof root => root

const routeTree = root.addChildren([
  createRoute({
    getParentRoute,
    path: '/',
    beforeLoad: ({ search }) => {
      throw redirect({ to: '/issues', search, replace: true })
    },
  }),
  createRoute({ getParentRoute, path: '/issues', component: IssuesScreen }),
  createRoute({ getParentRoute, path: '/issues/$issueId', component: IssueScreen }),
  createRoute({ getParentRoute, path: '/rules', component: RulesScreen }),
  createRoute({ getParentRoute, path: '/rules/$ruleId', component: RuleScreen }),
  // Not under /rules, where "new" could be a rule's id.
  createRoute({ getParentRoute, path: '/new-rule', component: NewRuleScreen }),
  // The final slash makes it an index route, which the wildcard below does not outrank.
  createRoute({ getParentRoute, path: '/sessions/', component: SessionsScreen }),
  createRoute({ getParentRoute, path: '/sessions/$sessionId', component: SessionScreen }),
  // Our links escape the slashes in an id. Other people's may not.
  createRoute({ getParentRoute, path: '/sessions/$', component: SessionScreen }),
  createRoute({ getParentRoute, path: '/turns/$turnId', component: TurnScreen }),
])

export const router = createRouter({
  routeTree,
  parseSearch,
  stringifySearch,
  scrollRestoration: true,
  defaultNotFoundComponent: NotFoundScreen,
  defaultErrorComponent: CrashScreen,
})

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router
  }
}

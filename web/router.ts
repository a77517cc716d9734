import { createRootRoute, createRoute, createRouter, lazyRouteComponent, redirect } from '@tanstack/react-router'
import { readDatasetSearch } from './dataset/search.ts'
import { readDatasetsSearch } from './datasets/search.ts'
import { readEvaluatorSearch } from './evaluator/search.ts'
import { readEvaluatorsSearch } from './evaluators/search.ts'
import { readExperimentSearch } from './experiment/search.ts'
import { readExperimentsSearch } from './experiments/search.ts'
import { SetupScreen } from './first-run/SetupScreen.tsx'
import { readInvestigatorSearch } from './investigator/search.ts'
import { IssuesScreen } from './issues/IssuesScreen.tsx'
import { readIssuesSearch } from './issues/search.ts'
import { readLabellingSearch } from './labelling/search.ts'
import { readOverviewSearch } from './overview/search.ts'
import { readPromptSearch } from './prompt/search.ts'
import { readPromptsSearch } from './prompts/search.ts'
import { readNewReplaySearch } from './replay/search.ts'
import { readRuleSearch } from './rule/search.ts'
import { readRulesSearch } from './rules/search.ts'
import { parseSearch, readSearch, stringifySearch } from './search.ts'
import { SessionsScreen } from './sessions/SessionsScreen.tsx'
import { readSessionsSearch } from './sessions/search.ts'
import { CrashScreen, NotFoundScreen } from './shell/fallbacks.tsx'
import { Shell } from './shell/Shell.tsx'
import { readSqlSearch } from './sql/search.ts'
import { readTraceSearch } from './trace/search.ts'
import { countVisits } from './visit.ts'

// All but the lists load when first opened, since they bring large libraries.
const SessionScreen = lazyRouteComponent(() => import('./session/SessionScreen.tsx'), 'SessionScreen')
const TurnScreen = lazyRouteComponent(() => import('./turn/TurnScreen.tsx'), 'TurnScreen')
const RulesScreen = lazyRouteComponent(() => import('./rules/RulesScreen.tsx'), 'RulesScreen')
const IssueScreen = lazyRouteComponent(() => import('./issue/IssueScreen.tsx'), 'IssueScreen')
const OverviewScreen = lazyRouteComponent(() => import('./overview/OverviewScreen.tsx'), 'OverviewScreen')
const SqlScreen = lazyRouteComponent(() => import('./sql/SqlScreen.tsx'), 'SqlScreen')
const RuleScreen = lazyRouteComponent(() => import('./rule/RuleScreen.tsx'), 'RuleScreen')
const NewRuleScreen = lazyRouteComponent(() => import('./rule/NewRuleScreen.tsx'), 'NewRuleScreen')
const InvestigatorScreen = lazyRouteComponent(
  () => import('./investigator/InvestigatorScreen.tsx'),
  'InvestigatorScreen',
)
const RunScreen = lazyRouteComponent(() => import('./run/RunScreen.tsx'), 'RunScreen')
const NewReplayScreen = lazyRouteComponent(() => import('./replay/NewReplayScreen.tsx'), 'NewReplayScreen')
const ReplayScreen = lazyRouteComponent(() => import('./replay/ReplayScreen.tsx'), 'ReplayScreen')
const DatasetsScreen = lazyRouteComponent(() => import('./datasets/DatasetsScreen.tsx'), 'DatasetsScreen')
const DatasetScreen = lazyRouteComponent(() => import('./dataset/DatasetScreen.tsx'), 'DatasetScreen')
const ExperimentsScreen = lazyRouteComponent(() => import('./experiments/ExperimentsScreen.tsx'), 'ExperimentsScreen')
const ExperimentScreen = lazyRouteComponent(() => import('./experiment/ExperimentScreen.tsx'), 'ExperimentScreen')
const EvaluatorsScreen = lazyRouteComponent(() => import('./evaluators/EvaluatorsScreen.tsx'), 'EvaluatorsScreen')
const EvaluatorScreen = lazyRouteComponent(() => import('./evaluator/EvaluatorScreen.tsx'), 'EvaluatorScreen')
const LabellingScreen = lazyRouteComponent(() => import('./labelling/LabellingScreen.tsx'), 'LabellingScreen')
const PromptsScreen = lazyRouteComponent(() => import('./prompts/PromptsScreen.tsx'), 'PromptsScreen')
const PromptScreen = lazyRouteComponent(() => import('./prompt/PromptScreen.tsx'), 'PromptScreen')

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
  createRoute({ getParentRoute, path: '/issues', component: IssuesScreen, validateSearch: readIssuesSearch }),
  createRoute({ getParentRoute, path: '/issues/$issueId', component: IssueScreen }),
  createRoute({ getParentRoute, path: '/overview', component: OverviewScreen, validateSearch: readOverviewSearch }),
  createRoute({ getParentRoute, path: '/sql', component: SqlScreen, validateSearch: readSqlSearch }),
  createRoute({ getParentRoute, path: '/setup', component: SetupScreen }),
  createRoute({ getParentRoute, path: '/rules', component: RulesScreen, validateSearch: readRulesSearch }),
  createRoute({ getParentRoute, path: '/rules/$ruleId', component: RuleScreen, validateSearch: readRuleSearch }),
  // Not under /rules, where "new" could be a rule's id.
  createRoute({ getParentRoute, path: '/new-rule', component: NewRuleScreen, validateSearch: readSqlSearch }),
  createRoute({
    getParentRoute,
    path: '/investigator',
    component: InvestigatorScreen,
    validateSearch: readInvestigatorSearch,
  }),
  createRoute({ getParentRoute, path: '/runs/$runId', component: RunScreen }),
  createRoute({
    getParentRoute,
    path: '/replays/new',
    component: NewReplayScreen,
    validateSearch: readNewReplaySearch,
  }),
  createRoute({ getParentRoute, path: '/replays/$replayId', component: ReplayScreen }),
  createRoute({ getParentRoute, path: '/datasets', component: DatasetsScreen, validateSearch: readDatasetsSearch }),
  createRoute({ getParentRoute, path: '/datasets/$name', component: DatasetScreen, validateSearch: readDatasetSearch }),
  createRoute({
    getParentRoute,
    path: '/experiments',
    component: ExperimentsScreen,
    validateSearch: readExperimentsSearch,
  }),
  createRoute({
    getParentRoute,
    path: '/experiments/$experimentId',
    component: ExperimentScreen,
    validateSearch: readExperimentSearch,
  }),
  createRoute({
    getParentRoute,
    path: '/evaluators',
    component: EvaluatorsScreen,
    validateSearch: readEvaluatorsSearch,
  }),
  createRoute({
    getParentRoute,
    path: '/evaluators/$name',
    component: EvaluatorScreen,
    validateSearch: readEvaluatorSearch,
  }),
  createRoute({
    getParentRoute,
    path: '/labelling/$name',
    component: LabellingScreen,
    validateSearch: readLabellingSearch,
  }),
  createRoute({ getParentRoute, path: '/prompts', component: PromptsScreen, validateSearch: readPromptsSearch }),
  createRoute({ getParentRoute, path: '/prompts/$name', component: PromptScreen, validateSearch: readPromptSearch }),
  // The final slash makes it an index route, which the wildcard below does not outrank.
  createRoute({ getParentRoute, path: '/sessions/', component: SessionsScreen, validateSearch: readSessionsSearch }),
  createRoute({
    getParentRoute,
    path: '/sessions/$sessionId',
    component: SessionScreen,
    validateSearch: readTraceSearch,
  }),
  // Our links escape the slashes in an id. Other people's may not.
  createRoute({ getParentRoute, path: '/sessions/$', component: SessionScreen, validateSearch: readTraceSearch }),
  createRoute({ getParentRoute, path: '/turns/$turnId', component: TurnScreen, validateSearch: readTraceSearch }),
])

export const router = createRouter({
  routeTree,
  parseSearch,
  stringifySearch,
  scrollRestoration: true,
  defaultNotFoundComponent: NotFoundScreen,
  defaultErrorComponent: CrashScreen,
})

countVisits(router.history)

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router
  }
}

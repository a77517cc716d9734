import '@fontsource-variable/inter/wght.css'
import './styles/tokens.css'
import './styles/base.css'
import { QueryCache, QueryClient, QueryClientProvider } from '@tanstack/react-query'
import { RouterProvider } from '@tanstack/react-router'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { Gate } from './access/Gate.tsx'
import { isWorthRetrying, RequestFailure } from './data/request.ts'
import { router } from './router.ts'

const queryClient: QueryClient = new QueryClient({
  // Some query is always polled. Once it gets through, so will those that found no server.
  queryCache: new QueryCache({
    onError: (error, { queryKey }) => {
      const isSignedOut = error instanceof RequestFailure && error.status === 401 && queryKey[0] !== 'GET /api/me'
      if (isSignedOut) void queryClient.invalidateQueries({ queryKey: ['GET /api/me'] }, { cancelRefetch: false })
    },
    onSuccess: () =>
      void queryClient.refetchQueries({
        type: 'active',
        fetchStatus: 'idle',
        predicate: ({ state }) => state.error instanceof RequestFailure && state.error.status === null,
      }),
  }),
  defaultOptions: {
    mutations: { networkMode: 'always' },
    queries: {
      retry: (failures, error) => failures < 1 && isWorthRetrying(error),
      // The server is often on this machine, and then answers without a network.
      networkMode: 'always',
    },
  },
})

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <Gate>
        <RouterProvider router={router} />
      </Gate>
    </QueryClientProvider>
  </StrictMode>,
)

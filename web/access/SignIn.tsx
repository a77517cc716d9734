import './sign-in.css'
import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { callApi } from '../data/request.ts'
import { Button } from '../ui/Button.tsx'
import { Field } from '../ui/Field.tsx'
import { Failure } from '../ui/states.tsx'
import { startAfresh } from './afresh.ts'

export function SignIn(): ReactNode {
  const [key, setKey] = useState('')
  const signIn = useMutation({
    mutationFn: () => callApi('POST /api/sign-in', { body: { key } }),
    onSuccess: startAfresh,
  })
  const hint = (
    <>
      An admin makes one with <code>tracehound keys create</code>.
    </>
  )
  return (
    <main className="sign-in">
      <title>Sign in · Tracehound</title>
      <form
        className="card form"
        onSubmit={(event) => {
          event.preventDefault()
          if (!signIn.isPending) signIn.mutate()
        }}
      >
        <h1>
          <img src="/favicon.svg" alt="" width="24" height="24" />
          Sign in to Tracehound
        </h1>
        <Field label="Your key" hint={hint}>
          {(control) => (
            <input
              {...control}
              required
              type="password"
              autoComplete="current-password"
              value={key}
              onChange={({ target }) => setKey(target.value)}
            />
          )}
        </Field>
        <Failure error={signIn.error} />
        <Button type="submit" variant="primary" aria-busy={signIn.isPending}>
          Sign in
        </Button>
      </form>
    </main>
  )
}

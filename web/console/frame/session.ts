// Signing in and out.

import {ApiError, couldBeToken, request, token} from '../api/client';
import {forgetAll} from '../api/watch';
import {capital, sentence} from '../core/words';
import {ask} from '../parts/dialog';
import {clearToast} from '../parts/toast';

const MOST_CHARACTERS = 500;

function become(secret: string|null): void {
  token.set(secret);
  clearToast();
  forgetAll();
}

/** Takes the token out of #token=SECRET, so that no bookmark or copied address holds it. */
export function takeTokenFromAddress(): void {
  const secret = /^#token=(.*)$/.exec(location.hash)?.[1];
  if (secret === undefined) return;
  history.replaceState(null, '', '#/overview');
  if (couldBeToken(secret)) become(secret);
}

async function objectionTo(secret: string): Promise<string|null> {
  if (!couldBeToken(secret)) return 'That is not a token.';
  try {
    await request('GET', 'status', undefined, secret);
    return null;
  } catch (error) {
    const {status, message} = error as ApiError;
    return status === 401 ? 'Berth does not know this token.' : sentence(capital(message));
  }
}

export async function signIn(): Promise<void> {
  const secret = await ask({
    title: 'Sign in',
    text: 'Paste a viewer’s or an operator’s token. It is kept until this tab is closed.',
    confirm: 'Sign in',
    field: {label: 'Token', type: 'password', most: MOST_CHARACTERS},
    check: objectionTo,
  });
  if (secret !== null) become(secret);
}

export function signOut(): void {
  become(null);
}

// Requests to the service that served the page.

import {Setting} from '../core/storage';

const PATIENCE_MS = 30_000;

export const token = new Setting(() => sessionStorage, 'berth-token');

export class ApiError extends Error {
  /** `status` is 0 where no answer came. */
  constructor(readonly status: number, message: string) {
    super(message);
  }
}

/** A template whose values are escaped, for a path or a query. */
export function path(parts: TemplateStringsArray, ...values: Array<string|number>): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/** Whether a header can carry it. */
export function couldBeToken(text: string): boolean {
  return /^[!-~]+$/.test(text);
}

function complaint(response: Response, text: string): string {
  try {
    const {error} = JSON.parse(text) as {error?: unknown};
    if (typeof error === 'string') return error;
  } catch {
    // A proxy's page, perhaps.
  }
  return `the server answered with status ${response.status}`;
}

/** The answer's text. Throws an ApiError. */
export async function request(
    method: string, target: string, body?: object, secret = token.get()): Promise<string> {
  const headers = new Headers();
  if (secret !== null) headers.set('Authorization', `Bearer ${secret}`);
  if (method !== 'GET') headers.set('Content-Type', 'application/json');
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
  try {
    const response = await fetch(`v1/${target}`, {
      method,
      headers,
      body: method === 'GET' ? null : JSON.stringify(body ?? {}),
      cache: 'no-store',
      signal: patience.signal,
    });
    const text = await response.text();
    if (!response.ok) throw new ApiError(response.status, complaint(response, text));
    return text;
  } catch (error) {
    throw error instanceof ApiError ? error : new ApiError(0, 'Berth does not answer');
  } finally {
    clearTimeout(timer);
  }
}

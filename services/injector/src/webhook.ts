import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { messageOf } from '@tidegate/base';
import { Counter, Histogram, type Log, type Metrics, replyText } from '@tidegate/runtime';
import type { AdmissionRequest, Answer, Review } from './reviews.ts';

/** The API server takes objects of 3 MiB, and a review holds two. */
const MAX_REVIEW_BYTES = 7 * 2 ** 20;

async function readBody(request: IncomingMessage): Promise<string | undefined> {
  if (Number(request.headers['content-length']) > MAX_REVIEW_BYTES) return undefined;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_REVIEW_BYTES) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function parseReview(body: string): AdmissionRequest | undefined {
  try {
    const { request } = JSON.parse(body);
    return typeof request.uid === 'string' ? request : undefined;
  } catch {
    return undefined;
  }
}

/** Speaks admission.k8s.io/v1, with each review at `/NAME`. */
export function createWebhook(reviews: Record<string, Review>, log: Log, metrics: Metrics): RequestListener {
  const byPath = new Map(Object.entries(reviews).map(([webhook, review]) => [`/${webhook}`, { webhook, review }]));
  const answers = new Counter({
    name: 'tidegate_injector_reviews_total',
    help: 'Admission reviews answered.',
    labelNames: ['webhook', 'outcome'],
    registers: [metrics],
  });
  const durations = new Histogram({
    name: 'tidegate_injector_review_duration_seconds',
    help: 'Time taken over an admission review.',
    labelNames: ['webhook'],
    registers: [metrics],
  });

  /** A fault of ours must not keep anybody's pod from starting. */
  function admitAfterFailure(error: unknown): Answer {
    log.error({ error: messageOf(error) }, 'a review failed, so the object is admitted as it is');
    return {
      outcome: 'failed',
      allowed: true,
      warnings: [`Tidegate could not review this object: ${messageOf(error)}`],
    };
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const route = byPath.get(request.url?.split('?')[0] ?? '');
    if (!route) return replyText(response, 404, `not found; try ${[...byPath.keys()].join(', ')}`);
    if (request.method !== 'POST')
      return replyText(response.setHeader('allow', 'POST'), 405, 'POST an AdmissionReview');
    const body = await readBody(request);
    if (body === undefined) {
      return replyText(
        response.setHeader('connection', 'close'),
        413,
        `a review may have at most ${MAX_REVIEW_BYTES} bytes`,
      );
    }
    const asked = parseReview(body);
    if (!asked) return replyText(response, 400, 'the body must be an AdmissionReview in JSON, with a request.uid');

    const { webhook, review } = route;
    const stopTimer = durations.startTimer({ webhook });
    const { outcome, ...admission } = await review(asked).catch(admitAfterFailure);
    stopTimer();
    answers.inc({ webhook, outcome });
    const reply = {
      apiVersion: 'admission.k8s.io/v1',
      kind: 'AdmissionReview',
      response: { uid: asked.uid, ...admission },
    };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  }

  return (request, response) => void answer(request, response).catch(() => response.destroy());
}

import { createRandom } from '../../model/random.ts';
import { readTraffic } from '../read-traffic.ts';

export const read = (text, options?) => readTraffic([{ name: 'traffic', chunks: [Buffer.from(text)] }], options);

/** With no spread, as pairs of a Unix time and a duration. */
export function requestsOf({ arrivals, startMs }, random = () => 0) {
  const next = arrivals(random);
  const requests = [];
  for (let arrival = next(); arrival; arrival = next()) requests.push([startMs + arrival.atMs, arrival.serviceMs]);
  return requests;
}

export const spreadRequestsOf = (traffic) => requestsOf(traffic, createRandom(1));

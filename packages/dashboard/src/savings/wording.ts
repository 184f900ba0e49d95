import { figure, percent } from '@tidegate/base';

/** To a tenth, so that a sum can be checked by eye, and finer only where a tenth would hide it. */
export const formatPodHours = (podHours: number): string =>
  figure(Math.abs(podHours) < 1 ? podHours : Math.round(podHours * 10) / 10);

export const formatShare = (part: number, whole: number): string => (whole > 0 ? percent(part / whole) : '–');

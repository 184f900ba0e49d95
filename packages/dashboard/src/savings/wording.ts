import { figure, percent } from '@tidegate/base';

const MONEY = new Intl.NumberFormat('en-US', { minimumFractionDigits: 2, maximumFractionDigits: 2 });

/** To a tenth, so that a sum can be checked by eye, and finer only where a tenth would hide it. */
export const formatPodHours = (podHours: number): string =>
  figure(Math.abs(podHours) < 1 ? podHours : Math.round(podHours * 10) / 10);

/** In the price's own currency, whichever that is. */
export const formatMoney = (podHours: number, price: number): string =>
  MONEY.format(podHours * price).replace('-', '−');

export const formatShare = (part: number, whole: number): string => (whole > 0 ? percent(part / whole) : '–');

/** Engines round `Math.sin` and `Math.exp` differently. These use only + - * /, so a run repeats to the last bit. */

const TURN_RAD = 2 * Math.PI;

export function sine(angleRad: number): number {
  let x = angleRad - TURN_RAD * Math.round(angleRad / TURN_RAD);
  if (x > Math.PI / 2) x = Math.PI - x;
  else if (x < -Math.PI / 2) x = -Math.PI - x;
  const square = x * x;
  let sum = 1 - square * (1 / 272);
  sum = 1 - square * (1 / 210) * sum;
  sum = 1 - square * (1 / 156) * sum;
  sum = 1 - square * (1 / 110) * sum;
  sum = 1 - square * (1 / 72) * sum;
  sum = 1 - square * (1 / 42) * sum;
  sum = 1 - square * (1 / 20) * sum;
  return x * (1 - square * (1 / 6) * sum);
}

export function cosine(angleRad: number): number {
  return sine(angleRad + Math.PI / 2);
}

/** e to the power of `-x`, for x from 0 to about 2. */
export function decay(x: number): number {
  let growth = 1;
  for (let order = 20; order > 0; order--) growth = 1 + (x / order) * growth;
  return 1 / growth;
}

export function lengthOf(x: number, y: number): number {
  return Math.sqrt(x * x + y * y);
}

export function clamp(value: number, min: number, max: number): number {
  return value < min ? min : value > max ? max : value;
}

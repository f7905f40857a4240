import type { Chassis, Encoder } from "../../src/base/ports.js";
import type { Platform } from "../io.js";
import { claims, type Driver } from "./driver.js";

/** Quadrature encoders, counted on all four edges by the ESP32's pulse counters. */
export const ENCODERS = Object.freeze<Driver<Pick<Chassis, "leftEncoder" | "rightEncoder">>>({
  pins: () => [
    ...claims("Left encoder", [
      ["leftEncoderPinA", "input", "A"],
      ["leftEncoderPinB", "input", "B"],
    ]),
    ...claims("Right encoder", [
      ["rightEncoderPinA", "input", "A"],
      ["rightEncoderPinB", "input", "B"],
    ]),
  ],

  open(platform, wiring) {
    const pairs = [
      [wiring.leftEncoderPinA, wiring.leftEncoderPinB],
      [wiring.rightEncoderPinA, wiring.rightEncoderPinB],
    ];
    if (wiring.encodersSwapped) pairs.reverse();
    return {
      leftEncoder: openEncoder(platform, pairs[0], wiring.leftEncoderReversed),
      rightEncoder: openEncoder(platform, pairs[1], wiring.rightEncoderReversed),
    };
  },
});

function openEncoder({ PulseCount }: Platform, [signal, control]: number[], reversed: boolean): Encoder {
  const counter = new PulseCount({ signal, control });
  return reversed ? { read: () => -counter.read() | 0 } : counter;
}

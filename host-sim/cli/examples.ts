import { join } from "node:path";

/** The floor of `agv demo`, and of any command that simulates a vehicle and is given no other. */
export const WAREHOUSE_PATH = join(__dirname, "../../../examples/floors/warehouse.agv");

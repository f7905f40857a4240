/** What the ESP32's boot ROM prints on the USB port at every reset. */

const POWER_ON = "rst:0x1 (POWERON_RESET)";

function bytesOf(...lines: string[]): Uint8Array {
  const text = ["ets Jul 29 2019 12:21:46", "", ...lines, ""].join("\r\n");
  return Uint8Array.from(text, (character) => character.charCodeAt(0));
}

function bootText(cause: string): Uint8Array {
  return bytesOf(
    `${cause},boot:0x13 (SPI_FAST_FLASH_BOOT)`,
    "configsip: 0, SPIWP:0xee",
    "clk_drv:0x00,q_drv:0x00,d_drv:0x00,cs0_drv:0x00,hd_drv:0x00,wp_drv:0x00",
    "mode:DIO, clock div:2",
    "load:0x3fff0030,len:1184",
    "load:0x40078000,len:13232",
    "load:0x40080400,len:3028",
    "entry 0x400805e4",
  );
}

export const COLD_BOOT_TEXT = bootText(POWER_ON);
export const WARM_BOOT_TEXT = bootText("rst:0xc (SW_CPU_RESET)");
export const DOWNLOAD_MODE_TEXT = bytesOf(
  `${POWER_ON},boot:0x3 (DOWNLOAD_BOOT(UART0/UART1/SDIO_REI_REO_V2))`,
  "waiting for download",
);

// The SDK's System.restart() brings the network stack with it, and its resetReason module links with a warning.

#include "xsmc.h"
#include "esp_system.h"

void xs_agv_reset_reason(xsMachine *the)
{
	xsmcSetInteger(xsResult, esp_reset_reason());
}

void xs_agv_restart(xsMachine *the)
{
	esp_restart();
}

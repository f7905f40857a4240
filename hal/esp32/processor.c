#include "xsmc.h"
#include "esp_system.h"

// The SDK's own System.restart() would bring the network stack with it.
void xs_agv_restart(xsMachine *the)
{
	esp_restart();
}

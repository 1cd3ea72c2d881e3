#include "handles.h"

struct table instances = TABLE_INIT, devices = TABLE_INIT;

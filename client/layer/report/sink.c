#include "sink.h"

#include "client/run/report_file.h"
#include "client/run/say.h"
#include "client/run/settings.h"

void sink_text(const char *text, size_t size)
{
    say_text(text, size);
}

void sink_json(const char *json, size_t size)
{
    report_file_write(json, size);
}

bool sink_has_json(void)
{
    return settings.report_path != NULL;
}

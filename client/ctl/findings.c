#include "client/ctl/findings.h"

#include <stdio.h>

void doctor_say(struct doctor *doctor, enum finding finding, const char *format, ...)
{
    static const char *const labels[] = { "ok", "hint", "PROBLEM" };
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    printf("%-8s %s\n", labels[finding], spvd_make_printable(text));
    fflush(stdout);
    doctor->problems += finding == FINDING_PROBLEM;
}

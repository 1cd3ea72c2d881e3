#include "gate.h"

#include "say.h"
#include "settings.h"
#include "shared_file.h"

#include <inttypes.h>

#define FAILS "the gate fails: "

/* Says each reason, and returns how many there are. */
static unsigned say_what_went_unchecked(const struct run_outcome *outcome)
{
    const struct tally *total = &outcome->total;
    unsigned reasons = 0;
    uint64_t left_out = 0;
    for (const struct unchecked_reason *entry = total->reasons;
         entry < total->reasons + TALLY_REASONS; entry++) {
        left_out += entry->unit == UNCHECKED_LEFT_OUT ? entry->count : 0;
        if (entry->count == 0 ||
            (entry->unit != UNCHECKED_SHADERS && entry->unit != UNCHECKED_COMMANDS))
            continue;
        say(FAILS "%" PRIu64 " %s%s ran unchecked: %s", entry->count,
            entry->unit == UNCHECKED_SHADERS ? "shader" : "command", entry->count == 1 ? "" : "s",
            entry->reason);
        reasons++;
    }
    const struct {
        bool holds;
        const char *what, *detail;
    } others[] = {
        { outcome->processes == 0, "no process loaded the layer", "" },
        { outcome->unfinished > 0, "a process was still running", "" },
        { left_out > 0 && left_out >= total->shaders, "--only and --skip left out every shader",
          "" },
        { total->ran_skipped > 0 && total->ran_checked == 0,
          "--skip switched off every pipeline that ran", "" },
        { total->lacks_named_pass, "the driver is too old for `race` and `hazard`", "" },
        { total->unread_submissions > 0, "a process ended before all its work had been read", "" },
        { total->report_error != 0,
          "the report could not be written: ", shared_file_error_text((int)total->report_error) },
    };
    for (size_t i = 0; i < ARRAY_LEN(others); i++) {
        if (others[i].holds)
            say(FAILS "%s%s", others[i].what, others[i].detail);
        reasons += others[i].holds;
    }
    return reasons;
}

int gate_exit_status(const struct run_outcome *outcome, int program_status)
{
    if (!settings.error_exitcode)
        return program_status;
    const struct tally *total = &outcome->total;
    if (total->lost_faults > 0)
        say(FAILS "a fault may have been lost among the others; mend or suppress those");
    const bool unchecked = !settings.allow_unchecked && say_what_went_unchecked(outcome) > 0;
    if (total->faults > 0 || total->lost_faults > 0)
        return (int)settings.error_exitcode;
    if (!unchecked)
        return program_status;
    say("--allow-unchecked makes the gate fail on faults alone");
    /* A program's own failure says more than ours. */
    return program_status ? program_status : (int)settings.error_exitcode;
}

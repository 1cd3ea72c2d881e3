/* Stands in for the passes and for a shader: builds a site table, and writes records. */
#ifndef SPVD_TESTS_SHIM_FIXTURE_H
#define SPVD_TESTS_SHIM_FIXTURE_H

#include <spvd/shim.h>

#define FIXTURE_SHADER 0x1122334455667788u

struct fixture_table {
    struct spvd_site_table header;
    struct spvd_site sites[4];
    struct spvd_variable variables[4];
    uint32_t details[16];
    char strings[2048];
};

struct fixture {
    struct fixture_table table;
    uint32_t output[1024];
    const struct spvd_note *notes;
    size_t note_count;
    /* What the last drain reported. */
    char text[8192];
    char json[8192];
    char message[4096]; /* the last report's own text */
    uint32_t kind;
};

void fixture_init(struct fixture *f);
spvd_string fixture_string(struct fixture *f, const char *text);
uint32_t fixture_variable(struct fixture *f, struct spvd_variable variable);
uint32_t fixture_site(struct fixture *f, struct spvd_site site, const uint32_t *details);

/* From invocation (7, 8, 9) of a compute shader, in command 5. */
struct spvd_fault_record *fixture_fault(struct fixture *f, uint32_t slot, uint32_t site,
                                        const uint32_t values[SPVD_FAULT_VALUES]);
uint32_t *fixture_log(struct fixture *f, uint32_t kind, uint32_t item, const uint32_t *words,
                      uint32_t word_count);
int fixture_drain(struct fixture *f);

#endif

/* The input of the target `modules` is a plain module. Two words of its header that the passes
 * ignore choose the request; zero in both asks for every pass, and the module's own layout. */
#ifndef SPVD_TESTS_FUZZ_MODULES_H
#define SPVD_TESTS_FUZZ_MODULES_H

enum {
    OPTIONS_WORD = 2,        /* the generator's */
    OMITTED_PASSES_WORD = 4, /* the schema's: a bit for each pass */
};

#endif

/* verify, forget and clear: the commands that remove entries. */
#include <stdlib.h>

#include "client/ctl/entries.h"

int ctl_verify(struct ctl *ctl)
{
    json_int_t checked = 0, damaged = 0;
    uint64_t cursor = 0;
    do {
        json_t *page = ctl_ask(&ctl->connection, SPVD_MESSAGE_VERIFY, &cursor);
        if (!page)
            return EXIT_FAILURE;
        checked += number_of(page, "checked");
        damaged += number_of(page, "damaged");
        json_decref(page);
    } while (cursor != 0);
    if (ctl->json)
        ctl_print_json(json_pack("{s:I, s:I}", "checked", checked, "damaged", damaged));
    else
        printf("%lld entries checked, %lld damaged%s\n", checked, damaged,
               damaged > 0 ? " and removed" : "");
    return damaged > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int ctl_forget(struct ctl *ctl)
{
    if (!*ctl->operands[0])
        return SPVD_WRONG_CALL("the key is empty");
    json_t *entries = ctl_entries_list(&ctl->connection);
    const json_t *entry = entries ? ctl_entry_find(entries, ctl->operands[0]) : NULL;
    const struct spvd_message forget = { .type = SPVD_MESSAGE_FORGET };
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    struct spvd_error error;
    int exit_status = entry ? EXIT_SUCCESS : EXIT_FAILURE;
    if (entry && ctl_entry_call(&ctl->connection, forget, entry, &reply, &error) < 0)
        exit_status = spvd_complain("%s", error.message);
    spvd_received_free(&reply);
    json_decref(entries);
    return exit_status;
}

int ctl_clear(struct ctl *ctl)
{
    struct spvd_message request = { .type = SPVD_MESSAGE_CLEAR };
    struct spvd_program program;
    if (ctl->program) {
        if (ctl_program_find(&ctl->connection, ctl->program, &program) < 0)
            return EXIT_FAILURE;
        request = (struct spvd_message){ .type = SPVD_MESSAGE_FORGET_PROGRAM,
                                         .programs = { program.name, strlen(program.name) + 1 } };
    }
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    struct spvd_error error;
    const int status = ctl_call(&ctl->connection, request, &reply, &error);
    if (status == SPVD_OK && ctl->program) {
        json_t *answer = json_loadb(reply.message.text.data, reply.message.text.size, 0, NULL);
        fprintf(stderr, "%lld entries removed\n", number_of(answer, "removed"));
        json_decref(answer);
    }
    spvd_received_free(&reply);
    return status < 0 ? spvd_complain("%s", error.message) : EXIT_SUCCESS;
}

#include "daemon/watches.h"

#include <stdlib.h>

struct watch {
    struct ticket ticket;
    LIST_ENTRY(watch) link;
};

static void on_abandoned(struct ticket *ticket)
{
    struct watch *watch = CONTAINER_OF(ticket, struct watch, ticket);
    LIST_REMOVE(watch, link);
    free(watch);
}

void watches_add(struct watches *watches, struct client *client, const struct spvd_message *request)
{
    struct watch *watch = watches ? malloc(sizeof(*watch)) : NULL;
    if (!watch) {
        client_reply(client, request, (struct spvd_message){ 0 });
        return;
    }
    ticket_issue(&watch->ticket, client, request);
    watch->ticket.abandoned = on_abandoned;
    LIST_INSERT_HEAD(watches, watch, link);
}

void watches_end(struct watches *watches)
{
    for (struct watch *watch = LIST_FIRST(watches), *next; watch; watch = next) {
        next = LIST_NEXT(watch, link);
        ticket_reply(&watch->ticket, (struct spvd_message){ 0 }, -1);
        free(watch);
    }
    LIST_INIT(watches);
}

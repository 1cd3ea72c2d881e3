/* Sources and sinks as sites, and the faults that wait for the shader's end. A sink only keeps a
 * shadow in one of a few private slots, with no branch. The record is the source's, and names the
 * sink among its values. */
#ifndef SPVD_PASSES_SHADOW_PENDING_H
#define SPVD_PASSES_SHADOW_PENDING_H

#include "passes/shadow/tracer.h"

/* Returns the site's number among the tracer's, from 1. */
uint32_t spvd_number_site(struct spvd_tracer *t, const struct spvd_site *site);
uint32_t spvd_sites_numbered(const struct spvd_tracer *t);
/* The shadow of what goes wrong at a site: bits with its number, unless the root's switch is off.
 */
spvd_id spvd_source_shadow(struct spvd_tracer *t, const struct spvd_site *site, uint32_t bits);
/* The number of the current instruction as a sink for the sources of those checks, or 0. */
spvd_id spvd_number_sink(struct spvd_tracer *t, uint32_t checks);
/* The place in the site table of a number's site. */
spvd_id spvd_item_of(struct spvd_tracer *t, spvd_id number);
/* A constant: the greatest number of all. */
spvd_id spvd_last_number(struct spvd_tracer *t);

/* It is a fault if the shadow is not zero. Of two that share a slot the greater stays, so that a
 * warning never hides an error. */
void spvd_sink(struct spvd_tracer *t, spvd_id shadow, spvd_id sink);

/* For sinks that are built after the walk: they take only the slots that are there by now, and this
 * adds one. */
void spvd_pending_reserve(struct spvd_tracer *t);

/* Once every sink has been walked. */
void spvd_pending_list_queue(struct spvd_tracer *t, struct spvd_drain *drain);
/* Moves the sites to the end of the table, where they part no batch of the guard's. */
void spvd_pending_list_sites(struct spvd_tracer *t);

#endif

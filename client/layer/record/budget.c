#include "budget.h"

#include "client/layer/core/hash.h"
#include "client/run/settings.h"
#include "common/macros.h"

/* For what a turn's timestamps miss, such as the change of pipeline after it. */
enum { TURN_OVERHEAD_NS = 2000 };
enum { LEAST_SKIP_RANGE = 8 };

/* Returns the new balance. */
static int64_t add_credit(struct account *account, int64_t ns)
{
    return atomic_fetch_add(&account->credit_ns, ns) + ns;
}

static void enlist(struct budget *budget, struct account *account)
{
    if (account->is_listed)
        return;
    pthread_mutex_lock(&budget->lock);
    if (!atomic_exchange(&account->is_listed, true)) {
        object_retain(account);
        SLIST_INSERT_HEAD(&budget->waiting, account, link);
        budget->waiting_count++;
    }
    pthread_mutex_unlock(&budget->lock);
}

/* Credit comes between submissions, so the first commands after one would get every turn. The next
 * run of turns starts at random instead, and loses no credit by the wait. */
static void end_run(struct budget *budget, struct account *account)
{
    const uint64_t number = ++budget->random_count;
    const uint32_t waited = atomic_exchange(&account->passed_in_a_row, 0);
    const uint32_t range =
        MIN(MIN(waited, MAX(account->passed_before, LEAST_SKIP_RANGE)), INT32_MAX - 1);
    account->to_skip = (int)(hash_bytes(&number, sizeof(number), 0) % (range + 1));
    enlist(budget, account);
}

int64_t budget_take_turn(struct budget *budget, struct account *account)
{
    const int64_t credit = account->credit_ns, cost = account->cost_ns;
    if (settings.budget >= 100)
        return 1;
    if (credit < 0 || (account->to_skip > 0 && account->to_skip-- > 0)) {
        account->passed++;
        account->passed_in_a_row++;
        enlist(budget, account);
        return 0;
    }
    /* Until one has been measured, a turn may cost anything. */
    const int64_t advance = cost ? cost : credit + 1;
    if (add_credit(account, -advance) < 0)
        end_run(budget, account);
    return advance;
}

void budget_settle(struct budget *budget, struct account *account, int64_t advance_ns,
                   int64_t cost_ns, int64_t guess_ns)
{
    const int64_t known = account->cost_ns;
    const int64_t cost = cost_ns ? cost_ns + TURN_OVERHEAD_NS
                         : known ? known
                                 : guess_ns + TURN_OVERHEAD_NS;
    account->cost_ns = known ? (3 * known + cost) / 4 : cost;
    if (add_credit(account, advance_ns - cost) < 0)
        enlist(budget, account);
}

void budget_earn(struct budget *budget, int64_t device_ns)
{
    pthread_mutex_lock(&budget->lock);
    const int64_t share =
        (int64_t)((double)device_ns * settings.budget / 100 / MAX(budget->waiting_count, 1));
    for (struct account **at = &SLIST_FIRST(&budget->waiting), *account; (account = *at);) {
        const uint32_t passed = atomic_exchange(&account->passed, 0);
        account->passed_before = passed ? passed : account->passed_before;
        /* With the last reference here, its pipeline has gone. */
        if ((add_credit(account, MAX(share, 1)) < 0 || passed > 0) &&
            account->object.references > 1) {
            at = &SLIST_NEXT(account, link);
            continue;
        }
        *at = SLIST_NEXT(account, link);
        account->is_listed = false;
        budget->waiting_count--;
        object_release(account);
    }
    pthread_mutex_unlock(&budget->lock);
}

void budget_finish(struct budget *budget)
{
    for (struct account *account; (account = SLIST_FIRST(&budget->waiting));) {
        SLIST_REMOVE_HEAD(&budget->waiting, link);
        object_release(account);
    }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sets of CPUs, and names for them. */
#ifndef PMUCNT_CPUSET_H
#define PMUCNT_CPUSET_H

#include <stdbool.h>
#include <stddef.h>

#include <pmucnt/api.h>

PMUCNT_BEGIN_DECLS

/* CPU numbers are below this. */
#define PMUCNT_MAX_CPUS 65536

/* The size of the longest name of a set, with its NUL. */
#define PMUCNT_SET_NAME_SIZE 64

/* A set of CPU numbers, which grows as needed. */
struct pmucnt_cpuset;

/* Named sets of CPUs, in the order of their definition. They may overlap. */
struct pmucnt_sets;

/**
 * pmucnt_cpuset_new() - make an empty set
 * @set: receives it
 *
 * Return: 0 or -ENOMEM.
 */
PMUCNT_API int pmucnt_cpuset_new(struct pmucnt_cpuset **set);

/**
 * pmucnt_cpuset_parse() - make a set from a list such as "0-3, 8", "0-15:2" or "db,7"
 * @text: numbers, ranges with an optional stride, and names, separated by commas or white space
 * @sets: the names that @text may use, in any letter case; or NULL
 * @set: receives the set
 *
 * Return: 0, -EINVAL if @text is empty or malformed, -ERANGE for a CPU from PMUCNT_MAX_CPUS up,
 * -ENOENT for an unknown name, or -ENOMEM.
 */
PMUCNT_API int pmucnt_cpuset_parse(const char *text, const struct pmucnt_sets *sets,
				   struct pmucnt_cpuset **set);

/**
 * pmucnt_cpuset_free() - free a set
 * @set: the set, or NULL
 */
PMUCNT_API void pmucnt_cpuset_free(struct pmucnt_cpuset *set);

/**
 * pmucnt_cpuset_add() - add one CPU
 * @set: the set
 * @cpu: its number
 *
 * Return: 0, -ERANGE or -ENOMEM.
 */
PMUCNT_API int pmucnt_cpuset_add(struct pmucnt_cpuset *set, unsigned int cpu);

/**
 * pmucnt_cpuset_merge() - add every CPU of another set
 * @set: the set to add to
 * @other: the CPUs to add
 *
 * Return: 0 or -ENOMEM.
 */
PMUCNT_API int pmucnt_cpuset_merge(struct pmucnt_cpuset *set, const struct pmucnt_cpuset *other);

/**
 * pmucnt_cpuset_has() - test for a CPU
 * @set: the set
 * @cpu: any number
 *
 * Return: whether @cpu is in @set.
 */
PMUCNT_API bool pmucnt_cpuset_has(const struct pmucnt_cpuset *set, unsigned int cpu);

/**
 * pmucnt_cpuset_count() - count the CPUs
 * @set: the set
 *
 * Return: how many there are.
 */
PMUCNT_API unsigned int pmucnt_cpuset_count(const struct pmucnt_cpuset *set);

/**
 * pmucnt_cpuset_next() - step through a set in ascending order
 * @set: the set
 * @cpu: the previous CPU, or -1 to start
 *
 * Return: the lowest CPU above @cpu, or -1 if there is none.
 */
PMUCNT_API int pmucnt_cpuset_next(const struct pmucnt_cpuset *set, int cpu);

#define pmucnt_cpuset_for_each(cpu, set) \
	for ((cpu) = pmucnt_cpuset_next(set, -1); (cpu) >= 0; (cpu) = pmucnt_cpuset_next(set, cpu))

/**
 * pmucnt_cpuset_format() - write a set as the kernel does, such as "0-3,8"
 * @set: the set
 * @buf: receives as much as fits, with a NUL; may be NULL if @size is 0
 * @size: its size
 *
 * Return: the length of the whole text, as snprintf() does.
 */
PMUCNT_API size_t pmucnt_cpuset_format(const struct pmucnt_cpuset *set, char *buf, size_t size);

/**
 * pmucnt_sets_new() - make an empty collection of named sets
 * @sets: receives it
 *
 * Return: 0 or -ENOMEM.
 */
PMUCNT_API int pmucnt_sets_new(struct pmucnt_sets **sets);

/**
 * pmucnt_sets_free() - free a collection and its sets
 * @sets: the collection, or NULL
 */
PMUCNT_API void pmucnt_sets_free(struct pmucnt_sets *sets);

/**
 * pmucnt_sets_define() - name a set, replacing one of that name in any letter case
 * @sets: the collection
 * @name: a letter, '_' or non-ASCII character, then also digits, '-' and '.'; in UTF-8
 * @cpus: the CPUs, which are copied
 *
 * Return: 0, -EINVAL for a bad name, -E2BIG past 4096 sets, or -ENOMEM.
 */
PMUCNT_API int pmucnt_sets_define(struct pmucnt_sets *sets, const char *name,
				  const struct pmucnt_cpuset *cpus);

/**
 * pmucnt_sets_count() - count the sets
 * @sets: the collection, or NULL for none
 *
 * Return: how many there are.
 */
PMUCNT_API unsigned int pmucnt_sets_count(const struct pmucnt_sets *sets);

/**
 * pmucnt_sets_find() - look up a name, in any letter case
 * @sets: the collection, or NULL for none
 * @name: the name
 *
 * Return: the set's index, or -ENOENT.
 */
PMUCNT_API int pmucnt_sets_find(const struct pmucnt_sets *sets, const char *name);

/**
 * pmucnt_sets_name() - the name of a set
 * @sets: the collection
 * @index: below pmucnt_sets_count()
 *
 * Return: the name, valid until @sets changes.
 */
PMUCNT_API const char *pmucnt_sets_name(const struct pmucnt_sets *sets, unsigned int index);

/**
 * pmucnt_sets_cpus() - the CPUs of a set
 * @sets: the collection
 * @index: below pmucnt_sets_count()
 *
 * Return: the CPUs, valid until @sets changes.
 */
PMUCNT_API const struct pmucnt_cpuset *pmucnt_sets_cpus(const struct pmucnt_sets *sets,
							unsigned int index);

PMUCNT_END_DECLS

#endif /* PMUCNT_CPUSET_H */

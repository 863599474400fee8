/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for d_type */
#endif

#include <string.h>
#include <openssl/bio.h>
#include "internal/thread_once.h"
#include "atomic.h"
#include "generation.h"
#include "os.h"

/*
 * The state of the vDSO's getrandom() is opaque.  Since Linux 6.11 it has had this
 * size, and in this word the generation of the kernel's generator at the last call.
 * No output is used, so the state needs none of the protection that its contract asks for.
 */
#define STATE_SIZE 144
#define STATE_GENERATION 16
#define STATE_ALIGN 256 /* so that it lies in one page */

static uint64_t *state_in(EC2_SIGNAL_READER *reader)
{
    return reader->room + (0 - (uintptr_t)reader->room) % STATE_ALIGN / sizeof(uint64_t);
}

/* Where the vDSO falls back on the system call, the generation stays 0. */
static int kernel_generation(EC2_GETRANDOM_FN *getrandom_fn, EC2_SIGNAL_READER *reader,
    uint64_t *generation)
{
    uint64_t *state = state_in(reader);
    unsigned char unused;

    return getrandom_fn(&unused, 1, 0, state, STATE_SIZE) == 1
        && (*generation = state[STATE_GENERATION]) != 0;
}

int ossl_ec2_generation(const EC2_SIGNAL *signal, EC2_SIGNAL_READER *reader, uint64_t *generation)
{
    if (signal->getrandom != NULL)
        return kernel_generation(signal->getrandom, reader, generation);
    *generation = signal->counter != NULL ? *signal->counter : 0;
    return 1;
}

#if defined(__linux__) && defined(__LP64__) && defined(__BYTE_ORDER__) \
    && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && (defined(__x86_64__) || defined(__aarch64__))

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#ifdef __x86_64__
#define VDSO_GETRANDOM "__vdso_getrandom"
#else
#define VDSO_GETRANDOM "__kernel_getrandom"
#endif

#define PATH_ROOM 256

/* The parts of the kernel's vmclock-abi.h that matter here. */
typedef struct {
    uint32_t magic, size;
    uint64_t versions, disruption_marker, flags;
    uint64_t time[9];
    uint64_t vm_generation_counter;
} VMCLOCK;

#define VMCLOCK_MAGIC 0x4b4c4356
#define VMCLOCK_HAS_COUNTER 0x100

static const char *path_in(char *path, const char *root, const char *name)
{
    return BIO_snprintf(path, PATH_ROOM, "%s%s", root, name) > 0 ? path : "";
}

/* Maps the first page, for good. */
static void *map_device(const char *root, const char *name)
{
    char path[PATH_ROOM];
    const int fd = open(path_in(path, root, name), O_RDONLY | O_CLOEXEC);
    void *page;

    if (fd < 0)
        return NULL;
    page = mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0);
    close(fd);
    return page != MAP_FAILED ? page : NULL;
}

static const uint64_t *find_vmclock(const char *root)
{
    VMCLOCK *page = map_device(root, "dev/vmclock0");

    if (page == NULL)
        return NULL;
    if (page->magic == VMCLOCK_MAGIC && page->size >= sizeof(*page)
        && (page->flags & VMCLOCK_HAS_COUNTER) != 0)
        return &page->vm_generation_counter;
    munmap(page, 1);
    return NULL;
}

/* A driver's folder has a link to each device that is bound to it, and one to its module. */
static int has_device(const char *root, const char *driver)
{
    char path[PATH_ROOM];
    DIR *folder = opendir(path_in(path, root, driver));
    const struct dirent *entry;
    int found = 0;

    if (folder == NULL)
        return 0;
    while (!found && (entry = readdir(folder)) != NULL)
        found = entry->d_type == DT_LNK && strcmp(entry->d_name, "module") != 0;
    closedir(folder);
    return found;
}

/* The kernel maps the vDSO's whole file.  Not every C library lets dlsym() into it. */
static uintptr_t vdso_symbol(const char *name)
{
    const uintptr_t file = getauxval(AT_SYSINFO_EHDR);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    const Elf64_Shdr *sections, *table, *home;
    const Elf64_Sym *symbol, *end;

    if (header == NULL)
        return 0;
    sections = (const Elf64_Shdr *)(file + header->e_shoff);
    for (table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_DYNSYM)
            continue;
        symbol = (const Elf64_Sym *)(file + table->sh_offset);
        for (end = symbol + table->sh_size / sizeof(*symbol); symbol < end; symbol++) {
            if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= header->e_shnum
                || strcmp((const char *)(file + sections[table->sh_link].sh_offset + symbol->st_name), name) != 0)
                continue;
            home = &sections[symbol->st_shndx];
            return file + home->sh_offset + (symbol->st_value - home->sh_addr);
        }
    }
    return 0;
}

/* If the word is the generation, a call that finds it wrong puts it right. */
static int keeps_generation(EC2_GETRANDOM_FN *getrandom_fn)
{
    EC2_SIGNAL_READER reader = { { 0 } };
    uint64_t before, after;

    if (!kernel_generation(getrandom_fn, &reader, &before))
        return 0;
    state_in(&reader)[STATE_GENERATION] = ~before;
    return kernel_generation(getrandom_fn, &reader, &after)
        && after - before <= 1; /* the kernel may have reseeded meanwhile */
}

static EC2_GETRANDOM_FN *find_getrandom(void)
{
    EC2_GETRANDOM_FN *getrandom_fn = (EC2_GETRANDOM_FN *)vdso_symbol(VDSO_GETRANDOM);
    uint32_t parameters[16] = { 0 }; /* the first is the state's size */
    unsigned char unused;

    /* The vDSO would wait until the kernel's generator is ready. */
    return getrandom_fn != NULL && ossl_ec2_os_entropy(&unused, 1)
            && getrandom_fn(NULL, 0, 0, parameters, ~(size_t)0) == 0
            && parameters[0] == STATE_SIZE && keeps_generation(getrandom_fn)
        ? getrandom_fn
        : NULL;
}

/*
 * A device's counter changes before the kernel's generator has reseeded, if it
 * ever does.  Only the CPU can then give each copy nonces of its own.
 */
static void find_source(EC2_SIGNAL *signal, const char *root)
{
    const int saved = errno;
    unsigned char unused[8];
    const int has_cpu_entropy = ossl_ec2_os_cpu_entropy(unused, sizeof(unused));

    if (has_cpu_entropy && (signal->counter = find_vmclock(root)) != NULL)
        signal->name = "/dev/vmclock0";
    else if (has_cpu_entropy && (signal->counter = map_device(root, "dev/sysgenid")) != NULL)
        signal->name = "/dev/sysgenid";
    else if ((has_device(root, "sys/bus/platform/drivers/vmgenid")
                 || has_device(root, "sys/bus/acpi/drivers/vmgenid"))
        && (signal->getrandom = find_getrandom()) != NULL)
        signal->name = "vmgenid";
    errno = saved;
}

#else

static void find_source(EC2_SIGNAL *signal, const char *root)
{
}

#endif

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

static int may_have_hypervisor(void)
{
    unsigned int eax, ebx, ecx, edx;

    return !__get_cpuid(1, &eax, &ebx, &ecx, &edx) || ecx >> 31 != 0;
}
#else
/* No other CPU tells a process. */
static int may_have_hypervisor(void)
{
    return 1;
}
#endif

void ossl_ec2_signal_find(EC2_SIGNAL *signal, const char *root)
{
    memset(signal, 0, sizeof(*signal));
    find_source(signal, root);
    if (signal->name == NULL) {
        signal->name = "none";
        signal->is_missed = may_have_hypervisor();
    }
}

static CRYPTO_ONCE find_once = CRYPTO_ONCE_STATIC_INIT;
static EC2_SIGNAL found = { "none", NULL, NULL, 1 };
static const EC2_SIGNAL *TSAN_QUALIFIER current;

DEFINE_RUN_ONCE_STATIC(find_signal)
{
    ossl_ec2_signal_find(&found, "/");
    return 1;
}

const EC2_SIGNAL *ossl_ec2_signal(void)
{
    const EC2_SIGNAL *signal = tsan_ld_acq(&current);

    if (signal != NULL)
        return signal;
    if (RUN_ONCE(&find_once, find_signal))
        ossl_ec2_signal_set(&found);
    return &found;
}

void ossl_ec2_signal_set(const EC2_SIGNAL *signal)
{
    tsan_st_rel(&current, signal);
}

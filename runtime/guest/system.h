/* All that the guest runtime asks of the C library. It is declared here so that every architecture
 * can be compiled without its headers; codegen/library/Linker.cpp lists the same names. */
#ifndef GRAUPEL_RUNTIME_GUEST_SYSTEM_H
#define GRAUPEL_RUNTIME_GUEST_SYSTEM_H

#include <stdarg.h>
#include <stddef.h>

#pragma GCC visibility push(default)

void *calloc(size_t count, size_t size);
void *realloc(void *memory, size_t size);
int posix_memalign(void **memory, size_t alignment, size_t size);
void free(void *memory);
int vsnprintf(char *text, size_t size, const char *format, va_list arguments);
int snprintf(char *text, size_t size, const char *format, ...);
int dprintf(int file, const char *format, ...);
_Noreturn void exit(int status);
unsigned long getauxval(unsigned long type);
int getpid(void);
int usleep(unsigned microseconds);

char *getenv(const char *name);
size_t strlen(const char *text);
long long strtoll(const char *text, char **end, int base);

enum { EINTR = 4, EEXIST = 17, ENOMEM = 12 };
int *__errno_location(
    void); /* NOLINT(bugprone-reserved-identifier,readability-identifier-naming) */
char *strerror(int code);

enum { RLIMIT_FSIZE = 1 };
int getrlimit(int resource, unsigned long limits[2]);

enum { O_RDONLY = 0, O_WRONLY = 1, O_CREAT = 0x40, O_EXCL = 0x80, O_CLOEXEC = 0x80000 };
int mkdir(const char *path, unsigned mode);
int open(const char *path, int flags, ...);
long read(int file, void *data, size_t size);
long write(int file, const void *data, size_t size);
int ftruncate(int file, long length);
int close(int file);

int pthread_once(int *once, void (*function)(void));
int pthread_key_create(unsigned *key, void (*destructor)(void *));
int pthread_key_delete(unsigned key);
void *pthread_getspecific(unsigned key);
int pthread_setspecific(unsigned key, const void *value);

enum { RTLD_NOW = 2, RTLD_NOLOAD = 4 };
void *dlopen(const char *file, int flags);
void *dlsym(void *handle, const char *name);

#pragma GCC visibility pop

#endif

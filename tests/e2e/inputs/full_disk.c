/* Preloaded, it lets a program's files take 25,000 bytes. */
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t write(int file, const void *data, size_t size) {
  static size_t room = 25000;
  if (file > STDERR_FILENO) {
    if (room == 0) {
      errno = ENOSPC;
      return -1;
    }
    size = size < room ? size : room;
    room -= size;
  }
  return syscall(SYS_write, file, data, size);
}

/* Holds a file open as an engine does, letting others only read it, until its input ends. */
#include <stdio.h>
#include <windows.h>

int main(int count, char **words) {
    if (count != 2) return 2;
    HANDLE file = CreateFileA(words[1], GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
    puts(file == INVALID_HANDLE_VALUE ? "failed" : "held");
    fflush(stdout);
    getchar();
    return 0;
}

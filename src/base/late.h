/* late.h: calls into a library that is loaded at its first use.
 *
 * Loading libcurl and the thirty libraries behind it takes as long as rendering a chart, and libcrypto alone a quarter
 * of that. Most charts need neither. Where configure cannot load a library by name, it is linked as usual. The linter
 * also sees it that way, for the checks that the libraries' own headers make. */
#pragma once

/* The function called `name`, which *known remembers. Ends the program if there is none. */
void *late_find(void *_Atomic *known, const char *library, const char *name);

#define LATE(library, name)                                     \
    __extension__({                                             \
        static void *_Atomic known_;                            \
        (__typeof__(name) *)late_find(&known_, library, #name); \
    })

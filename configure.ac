AC_PREREQ([2.69])
AC_INIT([hookrun], [0.1.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_CONFIG_HEADERS([config.h])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

PKG_CHECK_MODULES([DEPS], [libcurl yaml-0.1 json-c libpcre2-8 zlib libcrypto libcrypt])
PKG_CHECK_MODULES([CMOCKA], [cmocka])

AC_ARG_ENABLE([werror], AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors]),
    [AS_IF([test "$enableval" = yes], [EXTRA_CFLAGS="$EXTRA_CFLAGS -Werror"])])
AC_ARG_ENABLE([sanitizers], AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan]),
    [AS_IF([test "$enableval" = yes],
        [EXTRA_CFLAGS="$EXTRA_CFLAGS -fsanitize=address,undefined -fno-sanitize-recover=all -DARENA_CHECKED"])])
AC_SUBST([EXTRA_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

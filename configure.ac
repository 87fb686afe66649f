AC_PREREQ([2.69])
AC_INIT([hookrun], [0.2.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_CONFIG_HEADERS([config.h])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB

# Libraries. All that are missing are named at once.

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([install pkg-config, then run autoreconf -i again])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing: install the package pkg-config])])

dnl REQUIRE_LIBRARY(MODULE, DEBIAN, FEDORA, HOMEBREW)
AC_DEFUN([REQUIRE_LIBRARY], [PKG_CHECK_EXISTS([$1], [modules="$modules $1"],
    [missing="$missing $1" debian="$debian $2" fedora="$fedora $3" homebrew="$homebrew $4"])])
modules= missing= debian= fedora= homebrew=
REQUIRE_LIBRARY([libcurl], [libcurl4-openssl-dev], [libcurl-devel], [curl])
REQUIRE_LIBRARY([libcrypto], [libssl-dev], [openssl-devel], [openssl])
REQUIRE_LIBRARY([yaml-0.1], [libyaml-dev], [libyaml-devel], [libyaml])
REQUIRE_LIBRARY([json-c], [libjson-c-dev], [json-c-devel], [json-c])
REQUIRE_LIBRARY([libpcre2-8], [libpcre2-dev], [pcre2-devel], [pcre2])
REQUIRE_LIBRARY([zlib], [zlib1g-dev], [zlib-devel], [zlib])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([missing libraries:$missing
  Debian, Ubuntu:  apt-get install$debian
  Fedora:          dnf install$fedora
  macOS:           brew install$homebrew])])

PKG_CHECK_EXISTS([libcrypt],
    [modules="$modules libcrypt"
     AC_DEFINE([HAVE_LIBCRYPT], [1], [Define if libxcrypt is there for bcrypt.])],
    [AC_MSG_WARN([without libcrypt, charts cannot call bcrypt or htpasswd: install libcrypt-dev, libxcrypt-devel or libxcrypt])])
PKG_CHECK_EXISTS([libdeflate],
    [modules="$modules libdeflate"
     AC_DEFINE([HAVE_LIBDEFLATE], [1], [Define if libdeflate is there to unpack archives faster.])],
    [AC_MSG_NOTICE([large charts load faster with libdeflate: install libdeflate-dev, libdeflate-devel or libdeflate])])

AC_ARG_ENABLE([static-program],
    AS_HELP_STRING([--enable-static-program], [link hookrun with static libraries only, glibc 2.34 or later included]))
AM_CONDITIONAL([STATIC_PROGRAM], [test "$enable_static_program" = yes])
AS_IF([test "$enable_static_program" = yes], [PKG_CONFIG="$PKG_CONFIG --static"])
PKG_CHECK_MODULES([DEPS], [$modules])

PKG_CHECK_EXISTS([libcurl >= 7.76], [], [AC_MSG_ERROR([libcurl is too old: install 7.76 or later])])

# src/base/late.h says why some libraries are loaded late. That is safe where the loader finds the same one by its name.
dnl LOAD_LATE(MODULE, MACRO, FILE, [VERSIONS])
AC_DEFUN([LOAD_LATE], [
    AC_MSG_CHECKING([whether $1 can be loaded late])
    late=no
    AS_IF([test "$enable_static_program" != yes && $PKG_CONFIG --exists '$1 $4' && test -z "$($PKG_CONFIG --libs-only-L $1)"],
        [AC_RUN_IFELSE([AC_LANG_PROGRAM([[#include <dlfcn.h>]], [[return !dlopen("$3", RTLD_LAZY);]])], [late=yes], [], [:])])
    AC_MSG_RESULT([$late])
    AS_IF([test $late = yes], [
        AC_DEFINE([$2], ["$3"], [Define as the name to load $1 by, if it is not linked.])
        modules=$(echo "$modules " | sed 's/ $1 / /')
        DEPS_LIBS=$($PKG_CONFIG --libs $modules)])])
AC_SEARCH_LIBS([dlopen], [dl])
LOAD_LATE([libcurl], [LIBCURL_NAME], [libcurl.so.4])
LOAD_LATE([libcrypt], [LIBCRYPT_NAME], [libcrypt.so.1])
LOAD_LATE([libcrypto], [LIBCRYPTO_NAME], [libcrypto.so.3], [< 4])

AC_SUBST([LIBCRYPTO_ARCHIVE], [$($PKG_CONFIG --variable=libdir libcrypto)/libcrypto.a])
AS_IF([test $late = yes], [
    AC_MSG_CHECKING([whether libcrypto's SHA-256 can be linked by itself])
    saved_LIBS=$LIBS LIBS="$LIBCRYPTO_ARCHIVE $LIBS"
    AC_LINK_IFELSE([AC_LANG_CALL([], [SHA256_Init])],
        [linked_sha256=yes
         AC_DEFINE([HAVE_LINKED_SHA256], [1], [Define if SHA-256 is taken from libcrypto.a.])])
    LIBS=$saved_LIBS
    AC_MSG_RESULT([${linked_sha256:-no}])])
AM_CONDITIONAL([LINKED_SHA256], [test "$linked_sha256" = yes])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
    [AC_MSG_WARN([make check needs cmocka: install libcmocka-dev, libcmocka-devel or cmocka])])

# Kinds of build.

AC_ARG_ENABLE([werror], AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors]))
AC_ARG_ENABLE([sanitizers], AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan]))
AC_ARG_ENABLE([fuzzers], AS_HELP_STRING([--enable-fuzzers], [as --enable-sanitizers, for "make fuzzers"; needs CC=clang]))
AC_ARG_ENABLE([coverage], AS_HELP_STRING([--enable-coverage], [count the lines that run, for gcov]))
AC_ARG_ENABLE([hardening], AS_HELP_STRING([--disable-hardening], [leave out stack protection, fortification, PIE and RELRO]))

dnl TRY_FLAGS(VARIABLE, FLAGS) adds FLAGS to VARIABLE if a program builds with them, with no warning.
AC_DEFUN([TRY_FLAGS], [
    AC_MSG_CHECKING([[whether $CC takes $2]])
    saved_CFLAGS=$CFLAGS CFLAGS="$CFLAGS -Werror $2"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <string.h>]])], [takes=yes $1="$$1 $2"], [takes=no])
    CFLAGS=$saved_CFLAGS
    AC_MSG_RESULT([$takes])])

AS_IF([test "$enable_fuzzers" = yes], [
    enable_sanitizers=yes
    TRY_FLAGS([EXTRA_CFLAGS], [-fsanitize=fuzzer-no-link])
    AS_IF([test "$takes" = no], [AC_MSG_ERROR([fuzzing needs CC=clang and its runtime: install clang and libclang-rt-dev])])])
AS_IF([test "$enable_sanitizers" = yes],
    [EXTRA_CFLAGS="$EXTRA_CFLAGS -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -DARENA_CHECKED"],
    [test "$enable_hardening" != no], [
    dnl This one fails, as it should, where the compiler or CPPFLAGS already choose another level.
    TRY_FLAGS([EXTRA_CFLAGS], [-D_FORTIFY_SOURCE=2])
    TRY_FLAGS([EXTRA_CFLAGS], [-fstack-protector-strong])
    TRY_FLAGS([EXTRA_CFLAGS], [-fstack-clash-protection])
    TRY_FLAGS([EXTRA_CFLAGS], [-fcf-protection])
    TRY_FLAGS([EXTRA_CFLAGS], [-fPIE])
    TRY_FLAGS([EXTRA_LDFLAGS], [-fPIE -pie])
    TRY_FLAGS([EXTRA_LDFLAGS], [-Wl,-z,relro,-z,now])])
AS_IF([test "$enable_coverage" = yes], [EXTRA_CFLAGS="$EXTRA_CFLAGS --coverage"])
AS_IF([test "$enable_werror" = yes], [EXTRA_CFLAGS="$EXTRA_CFLAGS -Werror"])
AC_SUBST([EXTRA_CFLAGS])
AC_SUBST([EXTRA_LDFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

# Prints a man page with its shared parts in place. man/local.mk says how pages are written.
# usage: awk -v folder=man -f assemble-page.awk man/PAGE

function print_part(name,    path, line, status) {
    path = folder "/" name
    while ((status = (getline line < path)) > 0)
        print_line(line)
    if (status < 0) {
        print FILENAME ":" FNR ": cannot read " path | "cat >&2"
        exit 1
    }
    close(path)
}

function print_line(line) {
    if (line ~ /^\.so /)
        print_part(substr(line, 5))
    else
        print line
}

/^\.Dt HOOKRUN-[^ ]* 1$/ { lacks_global_flags = 1 }

lacks_global_flags && /^\.Sh (ENVIRONMENT|FILES|EXIT STATUS|EXAMPLES|SEE ALSO)$/ {
    print_part("shared/global.mdoc")
    lacks_global_flags = 0
}

{ print_line($0) }

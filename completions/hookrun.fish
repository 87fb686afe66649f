# Completion of hookrun for fish. The program itself knows what may come next: see hookrun-completion(1).
function __hookrun_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l program $words[1]
    set -e words[1]
    for line in ($program __complete -- $words "$current" 2>/dev/null)
        if test "$line" = :files
            __fish_complete_path "$current"
        else
            printf '%s\n' $line
        end
    end
end
complete -c hookrun -f -a '(__hookrun_complete)'

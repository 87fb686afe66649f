/* helm_variables.h: the settings in force, as the variables that Helm shows in `env` and gives to plugins. */
#pragma once

#include "cli/options/global_options.h"

/* Each is NAME=VALUE, and they are in order of name. Reads the kubeconfig for the namespace. */
struct strings helm_variables(struct arena *arena, const struct global_options *options);

.PHONY: test
.DEFAULT_GOAL := test
-include more.mk
RUN ?= go
export OPTS = -v # why
OPTS += $(if $(CI),-race,$(or $(A),-short))
PKGS != go list ./...
SRC := $(patsubst %.c,%.o,$(addprefix a/,$(filter-out b%,a.c b.c))) $(subst a,b,$(RUN:o=a))
ifeq ($(strip $(OPTS)),)
RUN = no
else ifdef RUN
DIRS = $(foreach d,a b,$(d)/$(shell pwd))
endif
define twice
@echo $(1)
-echo $$HOME
endef
test: X = 1
test: lint a.o | build ; $(call twice,$@)
	@$(RUN) test $(OPTS) \
	$(PKGS) $X
%.o: %.c
	$(CC) $< $^ $*
lint:
	$(MAKE) -C web -f ../Makefile build X=2
build:
	npm run lint

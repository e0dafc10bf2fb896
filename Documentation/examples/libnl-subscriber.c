// SPDX-License-Identifier: GPL-2.0-only
/*
 * Subscribe with libnl alone, and print each CPU's totals of cycles and instructions.
 *
 *	cc libnl-subscriber.c $(pkg-config --cflags --libs libnl-genl-3.0)
 *	./a.out [SAMPLES]
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include <linux/pmucnt_netlink.h>

#define INTERVAL_NS 100000000
#define BACKLOG 16

struct subscriber {
	struct nl_sock *sock;
	/* Samples still to print; negative for no end. */
	long left;
};

static int check(int result, const char *what)
{
	if (result < 0) {
		fprintf(stderr, "libnl-subscriber: cannot %s: %s\n", what, nl_geterror(result));
		exit(EXIT_FAILURE);
	}
	return result;
}

static void print_cpu(uint64_t tick, struct nlattr *cpu)
{
	struct nlattr *attrs[PMUCNT_A_CPU_MAX + 1], *attr;
	int left;

	check(nla_parse_nested(attrs, PMUCNT_A_CPU_MAX, cpu, NULL), "parse a CPU");
	printf("tick %" PRIu64 " cpu%u", tick, nla_get_u32(attrs[PMUCNT_A_CPU_ID]));

	nla_for_each_nested(attr, cpu, left) {
		const struct nlattr *count;

		if (nla_type(attr) != PMUCNT_A_CPU_VALUE)
			continue;
		/* What was never counted has no count, which is not the same as 0. */
		count = nla_find(nla_data(attr), nla_len(attr), PMUCNT_A_VALUE_COUNT);
		if (count)
			printf(" %" PRIu64, nla_get_u64(count));
		else
			printf(" -");
	}
	putchar('\n');
}

/* A large sample comes in parts, each of whole CPUs, so they need no joining. */
static void print_part(struct nlmsghdr *header, struct nlattr *const *attrs)
{
	struct nlattr *attr;
	int left;

	nlmsg_for_each_attr(attr, header, GENL_HDRLEN, left) {
		if (nla_type(attr) == PMUCNT_A_MSG_CPU)
			print_cpu(nla_get_u64(attrs[PMUCNT_A_MSG_TICK]), attr);
	}
	fflush(stdout);
}

static int on_message(struct nl_msg *message, void *data)
{
	struct nlmsghdr *const header = nlmsg_hdr(message);
	struct nlattr *attrs[PMUCNT_A_MSG_MAX + 1];
	struct subscriber *const subscriber = data;

	check(genlmsg_parse(header, 0, attrs, PMUCNT_A_MSG_MAX, NULL), "parse a message");
	switch (genlmsg_hdr(header)->cmd) {
	case PMUCNT_CMD_SUBSCRIBE:
		check(nl_socket_set_buffer_size(subscriber->sock,
						(int)nla_get_u32(attrs[PMUCNT_A_MSG_BUFFER_SIZE]) *
							BACKLOG,
						0),
		      "size the buffer");
		break;
	case PMUCNT_CMD_SAMPLE_NTF:
		print_part(header, attrs);
		if (attrs[PMUCNT_A_MSG_LAST] && subscriber->left > 0)
			subscriber->left--;
		break;
	case PMUCNT_CMD_END_NTF:
		puts("the module was unloaded");
		subscriber->left = 0;
		break;
	default:
		break;
	}
	return NL_OK;
}

static void subscribe(struct nl_sock *sock, int family)
{
	struct nl_msg *const request = nlmsg_alloc();

	if (!request || !genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, 0,
				     PMUCNT_CMD_SUBSCRIBE, PMUCNT_FAMILY_VERSION))
		check(-NLE_NOMEM, "make a request");
	check(nla_put_u64(request, PMUCNT_A_MSG_INTERVAL_NS, INTERVAL_NS), "make a request");
	check(nl_send_auto(sock, request), "subscribe");
	nlmsg_free(request);
}

int main(int argc, char **argv)
{
	struct subscriber subscriber = {
		.sock = nl_socket_alloc(),
		.left = argc > 1 ? strtol(argv[1], NULL, 10) : -1,
	};
	int family;

	check(subscriber.sock ? genl_connect(subscriber.sock) : -NLE_NOMEM, "open a socket");
	family = check(genl_ctrl_resolve(subscriber.sock, PMUCNT_FAMILY_NAME), "find the module");

	/* Samples come unasked, so they carry no sequence number. */
	nl_socket_disable_seq_check(subscriber.sock);
	nl_socket_modify_cb(subscriber.sock, NL_CB_VALID, NL_CB_CUSTOM, on_message, &subscriber);
	subscribe(subscriber.sock, family);
	while (subscriber.left)
		check(nl_recvmsgs_default(subscriber.sock), "receive");

	nl_socket_free(subscriber.sock);
	return EXIT_SUCCESS;
}

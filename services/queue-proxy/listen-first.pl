# Usage: perl listen-first.pl PORT COMMAND…
#
# Opens the sidecar's admin port, and then becomes the sidecar. Node takes long enough to start that the kubelet's first
# probe, or the preStop hooks of a pod that is removed at once, would be refused. This way they wait to be accepted, and
# SIGTERM, which follows the hooks, finds its handler in place. Perl starts in milliseconds, and Debian always has it.
use strict;
use Socket qw(:DEFAULT IN6ADDR_ANY IPPROTO_IPV6 IPV6_V6ONLY pack_sockaddr_in6);

my ($port, @command) = @ARGV;

# Perl would close the socket at exec.
$^F = 255;

sub bound {
  my ($family, $address) = @_;
  socket(my $socket, $family, SOCK_STREAM, 0) or return;
  setsockopt($socket, SOL_SOCKET, SO_REUSEADDR, 1);
  setsockopt($socket, IPPROTO_IPV6, IPV6_V6ONLY, 0) if $family == AF_INET6;
  return bind($socket, $address) && $socket;
}

# Both families, or IPv4 alone on a node without IPv6.
my $socket = bound(AF_INET6, pack_sockaddr_in6($port, IN6ADDR_ANY)) || bound(AF_INET, pack_sockaddr_in($port, INADDR_ANY));
$socket && listen($socket, SOMAXCONN) or die "cannot listen on port $port (--admin): $!\n";

exec(@command, '--admin-fd', fileno $socket) or die "cannot run $command[0]: $!\n";

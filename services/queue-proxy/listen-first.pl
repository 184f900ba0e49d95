# Usage: perl listen-first.pl PORT COMMAND…
#
# Opens the sidecar's admin port, and then runs the sidecar. Node takes long enough to start that the kubelet's first
# probe, or the preStop hooks of a pod that is removed at once, would be refused. This way they wait to be accepted.
# Perl starts in milliseconds, and Debian always has it.
#
# On a busy node the hooks can come sooner still, and SIGTERM then follows while Node starts. Process 1 drops a signal
# for which it has no handler, so this script stays as process 1, and has its handlers before it does anything else.
my $sidecar;
BEGIN { $SIG{$_} = sub { $sidecar ? kill($_[0], $sidecar) : exit } for qw(TERM INT) }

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

# A signal waits until this process knows whom to pass it to, and the child has no handler that could swallow it.
# The module takes some milliseconds to load, so that comes after the port is open.
require POSIX;
my $stops = POSIX::SigSet->new(POSIX::SIGTERM(), POSIX::SIGINT());
POSIX::sigprocmask(POSIX::SIG_BLOCK(), $stops);
$sidecar = fork // die "cannot run $command[0]: $!\n";
@SIG{qw(TERM INT)} = qw(DEFAULT DEFAULT) unless $sidecar;
POSIX::sigprocmask(POSIX::SIG_UNBLOCK(), $stops);
$sidecar or exec(@command, '--admin-fd', fileno $socket) or die "cannot run $command[0]: $!\n";
close $socket;

# As a shell tells of a child that a signal has ended.
waitpid($sidecar, 0);
exit($? & 127 ? 128 + ($? & 127) : $? >> 8);

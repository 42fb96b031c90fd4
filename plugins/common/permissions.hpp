// Who may use a file, for the one that is to replace it.
#pragma once

namespace mortise::common {

/// Gives the open `file` the owner, mode, ACL and extended attributes of the open file `old`, but
/// not what vouches for its old contents, such as set-ID bits. Returns false, with errno set, if
/// any cannot be kept. An owner that cannot be kept is no failure.
bool copyPermissions(int old, int file);

}  // namespace mortise::common

// The ZIP archive that an office file is.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "readers/office/xml.hpp"

struct zip;

namespace mortise::readers {

/// A link from one part to another, in Microsoft's formats.
struct Relationship {
  std::string id;
  std::string type;    ///< the last word of its URL, such as "styles"
  std::string target;  ///< a part's name
};

class Relationships {
 public:
  void add(Relationship link);

  /// These give a part's name, or else nothing.
  std::string withId(std::string_view id) const;
  std::string ofType(std::string_view type) const;

  const std::vector<Relationship>& all() const { return links_; }

 private:
  std::vector<Relationship> links_;
  std::map<std::string, std::size_t, std::less<>> indexes_by_id_;
};

/// Its members throw Unreadable.
class Package {
 public:
  /// `bytes` must outlive it.
  explicit Package(std::string_view bytes);

  /// Empty if there is no such part. All that is unpacked from one package has a limit.
  std::string unpack(const std::string& part);

  XmlStream xml(const std::string& part) { return {unpack(part), part}; }

  /// The same, for a part without which the file would be read short.
  XmlStream requiredXml(const std::string& part);

  bool hasPictures() const;

  /// Those of the package itself, if `part` is empty.
  Relationships relationshipsOf(const std::string& part);

 private:
  struct Close {
    void operator()(zip* archive) const;
  };

  std::unique_ptr<zip, Close> archive_;
  std::size_t unpacked_ = 0;
};

}  // namespace mortise::readers

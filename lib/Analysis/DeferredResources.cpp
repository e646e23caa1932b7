//===- DeferredResources.cpp - Resources computed on demand ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench/Analysis/DeferredResources.h"

#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Operation.h"
#include "mlir/IR/Threading.h"
#include "llvm/Support/MemAlloc.h"

#include <mutex>
#include <sys/mman.h>

using namespace mlir;
using namespace bench;

static constexpr size_t kBlobAlignment = 64;

namespace {
/// The deferred resources of a context. It is an interface of the builtin
/// dialect, because that is how a context can own it.
struct DeferredResourceTable : DialectInterface::Base<DeferredResourceTable> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DeferredResourceTable)
  explicit DeferredResourceTable(Dialect *dialect) : Base(dialect) {}

  std::mutex mutex;
  llvm::StringMap<DeferredBytes> entries;
};
} // namespace

static DeferredResourceTable *findResourceTable(MLIRContext *context) {
  return context->getLoadedDialect<BuiltinDialect>()
      ->getRegisteredInterface<DeferredResourceTable>();
}

void bench::enableDeferredResources(MLIRContext &context) {
  context.getLoadedDialect<BuiltinDialect>()
      ->addInterface<DeferredResourceTable>();
}

std::shared_ptr<const char> DeferredBytes::compute() const {
  // The faults of small pages would take longer than writing the bytes.
  constexpr size_t kHugePageBytes = 2 << 20;
  size_t alignment = size < kHugePageBytes ? kBlobAlignment : kHugePageBytes;
  size_t capacity = llvm::alignTo(size, alignment);
  std::shared_ptr<char> bytes(
      static_cast<char *>(llvm::allocate_buffer(capacity, alignment)),
      [=](char *data) { llvm::deallocate_buffer(data, capacity, alignment); });
  if (alignment == kHugePageBytes)
    madvise(bytes.get(), capacity, MADV_HUGEPAGE);
  return succeeded(write(bytes.get())) ? bytes : nullptr;
}

static void setBlob(MLIRContext *context, StringRef key, AsmResourceBlob blob) {
  DenseResourceElementsHandle::getManagerInterface(context).update(
      key, std::move(blob));
}

static LogicalResult computeBlob(MLIRContext *context, StringRef key,
                                 const DeferredBytes &deferred) {
  std::shared_ptr<const char> bytes = deferred.compute();
  if (bytes)
    setBlob(context, key,
            {ArrayRef(bytes.get(), deferred.size), kBlobAlignment,
             [bytes](void *, size_t, size_t) {}, /*dataIsMutable=*/false});
  return success(bool(bytes));
}

LogicalResult bench::setResourceBytes(
    MLIRContext &context,
    ArrayRef<std::pair<StringRef, DeferredBytes>> resources) {
  DeferredResourceTable *table = findResourceTable(&context);
  if (!table)
    return failableParallelForEach(
        &context, resources, [&](const auto &resource) {
          return computeBlob(&context, resource.first, resource.second);
        });
  std::scoped_lock lock(table->mutex);
  for (const auto &[key, deferred] : resources) {
    setBlob(&context, key, {});
    table->entries[key] = deferred;
  }
  return success();
}

const DeferredBytes *bench::getDeferredBytes(Attribute value) {
  auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(value);
  DeferredResourceTable *table =
      resource ? findResourceTable(value.getContext()) : nullptr;
  if (!table || !resource.getData().empty())
    return nullptr;
  std::scoped_lock lock(table->mutex);
  auto entry = table->entries.find(resource.getRawHandle().getKey());
  return entry == table->entries.end() ? nullptr : &entry->second;
}

LogicalResult bench::loadDeferredResource(Attribute value) {
  const DeferredBytes *deferred = getDeferredBytes(value);
  if (!deferred)
    return success();
  return computeBlob(
      value.getContext(),
      cast<DenseResourceElementsAttr>(value).getRawHandle().getKey(),
      *deferred);
}

LogicalResult bench::loadDeferredResources(Operation *root) {
  if (!findResourceTable(root->getContext()))
    return success();
  SetVector<AsmDialectResourceHandle> handles;
  std::vector<Attribute> resources;
  root->walk([&](Operation *op) {
    // It is slow to get the attributes of an op as a dictionary.
    if (op->getNumOperands() > 0 ||
        (op->getNumResults() > 0 && !isa<ShapedType>(op->getResultTypes()[0])))
      return;
    for (NamedAttribute attribute : op->getAttrDictionary())
      if (Attribute value = attribute.getValue();
          getDeferredBytes(value) &&
          handles.insert(cast<DenseResourceElementsAttr>(value).getRawHandle()))
        resources.push_back(value);
  });
  return failableParallelForEach(root->getContext(), resources,
                                 loadDeferredResource);
}

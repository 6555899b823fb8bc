#pragma once

#include <atomic>

#include "directml/com.h"

namespace doubles {

// Starts with one reference.
template <class Interface>
class ComObject : public Interface {
 public:
  virtual ~ComObject() = default;

  HRESULT STDMETHODCALLTYPE QueryInterface(REFIID id, void** out) override {
    *out = nullptr;
    if (id != __uuidof(Interface) && id != __uuidof(IUnknown)) return E_NOINTERFACE;
    AddRef();
    *out = static_cast<Interface*>(this);
    return S_OK;
  }
  ULONG STDMETHODCALLTYPE AddRef() override { return ++references_; }
  ULONG STDMETHODCALLTYPE Release() override {
    const ULONG left = --references_;
    if (left == 0) delete this;
    return left;
  }

 private:
  std::atomic<ULONG> references_ = 1;
};

// Gives the caller a new object.
inline HRESULT hand_over(IUnknown* made, REFIID id, void** out) {
  const HRESULT result = made->QueryInterface(id, out);
  made->Release();
  return result;
}

}  // namespace doubles

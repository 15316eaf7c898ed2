// Creating and destroying texture objects and surface objects.
#include "simulator/runtime/arrays.h"

namespace cudalabs::sim {
namespace {

// On a GPU, every allocation starts at a multiple of the textures' alignment.
Image image_in_memory(const void *start, const cudaChannelFormatDesc &format) {
  Image image = image_in_format(format);
  image.address = reinterpret_cast<uintptr_t>(start);
  const Region *region = runtime().region_of(start, 0);
  if (region == nullptr)
    throw Refusal(cudaErrorInvalidValue, "a texture cannot be in ordinary host memory");
  if ((image.address - region->address) % 512 != 0)
    throw Refusal(cudaErrorInvalidValue, "a texture must start at a multiple of 512 bytes");
  return image;
}

Image image_of(const cudaResourceDesc &resource) {
  if (resource.resType == cudaResourceTypeArray) return array_at(resource.res.array.array);
  if (resource.resType == cudaResourceTypeLinear) {
    const auto &[start, format, bytes] = resource.res.linear;
    Image image = image_in_memory(start, format);
    image.size = {static_cast<int64_t>(bytes / image.texel_bytes()), 1, 1};
    if (image.size[0] <= 0 || image.size[0] > 1 << 28)
      throw Refusal(cudaErrorInvalidValue, "linear memory must hold from 1 to 2^28 texels");
    return image;
  }
  if (resource.resType != cudaResourceTypePitch2D) throw Unsupported("mipmaps");
  const auto &[start, format, width, height, pitch] = resource.res.pitch2D;
  Image image = image_in_memory(start, format);
  image.size = {static_cast<int64_t>(width), static_cast<int64_t>(height), 1};
  image.pitch = pitch;
  if (width == 0 || width > 131072 || height == 0 || height > 65000)
    throw Refusal(cudaErrorInvalidValue, "a texture cannot have this width or height");
  if (pitch % 32 != 0 || pitch < width * image.texel_bytes()) {
    throw Refusal(cudaErrorInvalidValue,
                  "the pitch must hold a row, and be a multiple of 32 bytes. Use cudaMallocPitch");
  }
  return image;
}

void set_sampling(Texture &texture, const cudaTextureDesc &sampling) {
  texture.interpolates = sampling.filterMode == cudaFilterModeLinear;
  if (texture.interpolates && !texture.channel.is_float() && !texture.has_normalized_values) {
    throw Refusal(cudaErrorInvalidFilterSetting,
                  "linear filtering of integers needs cudaReadModeNormalizedFloat");
  }
  texture.has_normalized_coordinates = sampling.normalizedCoords != 0;
  for (unsigned axis = 0; axis < 3; ++axis) {
    // Wrapping and mirroring need normalized coordinates. Without those, CUDA clamps.
    const auto mode = static_cast<Texture::AddressMode>(sampling.addressMode[axis]);
    const bool is_allowed = texture.has_normalized_coordinates || mode == Texture::border;
    texture.address_modes[axis] = is_allowed ? mode : Texture::clamp;
  }
  std::memcpy(texture.border_color.data(), sampling.borderColor, sizeof sampling.borderColor);
}

cudaError_t add_object(cudaTextureObject_t *handle, const Texture &texture) {
  runtime().gpu.textures.push_back(texture);
  *handle = runtime().gpu.textures.size();
  return cudaSuccess;
}

// As with cudaFree, kernels that were launched before this may still use the object.
cudaError_t destroy_object(cudaTextureObject_t handle) {
  if (handle == 0) return cudaSuccess;
  runtime().streams.finish_all();
  std::vector<Texture> &all = runtime().gpu.textures;
  if (handle > all.size() || all[handle - 1].kind == Texture::destroyed)
    throw Refusal(cudaErrorInvalidValue, "the object was destroyed, or never created");
  all[handle - 1].kind = Texture::destroyed;
  return cudaSuccess;
}

}  // namespace

cudaError_t api::cudaCreateTextureObject(cudaTextureObject_t *handle,
                                         const cudaResourceDesc *resource,
                                         const cudaTextureDesc *sampling,
                                         const cudaResourceViewDesc *view) {
  if (view != nullptr || sampling->sRGB != 0 || sampling->seamlessCubemap != 0)
    throw Unsupported("textures with a resource view, sRGB or a seamless cubemap");
  const bool is_buffer = resource->resType == cudaResourceTypeLinear;
  Texture texture{image_of(*resource), is_buffer ? Texture::buffer : Texture::sampled};
  texture.has_normalized_values =
      sampling->readMode == cudaReadModeNormalizedFloat && !texture.channel.is_float();
  if (texture.has_normalized_values && texture.channel.bits == 32)
    throw Refusal(cudaErrorInvalidNormSetting, "only integers of 8 or 16 bits can be normalized");
  if (!is_buffer) set_sampling(texture, *sampling);
  if (resource->resType == cudaResourceTypeArray)
    texture.has_normalized_coordinates |=
        (resource->res.array.array->flags & cudaArrayCubemap) != 0;
  return add_object(handle, texture);
}

cudaError_t api::cudaCreateSurfaceObject(cudaSurfaceObject_t *handle,
                                         const cudaResourceDesc *resource) {
  if (resource->resType != cudaResourceTypeArray)
    throw Refusal(cudaErrorInvalidValue, "a surface needs an array");
  return add_object(handle, {image_of(*resource), Texture::surface});
}

cudaError_t api::cudaDestroyTextureObject(cudaTextureObject_t handle) {
  return destroy_object(handle);
}
cudaError_t api::cudaDestroySurfaceObject(cudaSurfaceObject_t handle) {
  return destroy_object(handle);
}

}  // namespace cudalabs::sim
